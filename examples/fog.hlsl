// A library that others call.
// dxc -T lib_6_6 fog.hlsl -Qkeep_reflect_in_dxil -Fc fog.ll

cbuffer Weather { float3 FogColor; float Density; };

export float3 AddFog(float3 color, float distance) {
  return lerp(FogColor, color, exp2(-Density * distance));
}
