// dxc -T cs_6_0 -Od -Zi -Qembed_debug
RWStructuredBuffer<float> Heights : register(u0);

[numthreads(4, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
  float rise = Heights[(i + 1) % 4] - Heights[i];
  float slope = sqrt(rise);
  Heights[i] = slope;
}
