// dxc -T cs_6_6 -Zi -Qembed_debug
cbuffer Settings : register(b0) { uint Quality; float Exposure; }
RWStructuredBuffer<float> Pixels : register(u0);

[numthreads(4, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
  float value = Pixels[i] * Exposure;
  if (Quality > 1)
    Pixels[i] = (float)((double)value / ((double)value + 1.0L));
  else
    Pixels[i] = saturate(value);
}
