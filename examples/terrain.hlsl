// Two shaders that need the library fog.hlsl. The pixel shader never reads the tangent.
// dxc -T lib_6_6 terrain.hlsl -Qkeep_reflect_in_dxil -Fc terrain.ll

float3 AddFog(float3 color, float distance);

cbuffer Camera { float3 Eye; };

struct Surface {
  float4 position : SV_Position;
  float3 tangent : TANGENT;
  float3 color : COLOR;
  float distance : DISTANCE;
};

[shader("vertex")]
Surface Place(float3 position : POSITION, float3 normal : NORMAL, float3 color : COLOR) {
  Surface surface;
  surface.position = float4(position - Eye, position.z - Eye.z);
  surface.tangent = normalize(cross(normal, float3(0, 0, 1)));
  surface.color = color;
  surface.distance = length(position - Eye);
  return surface;
}

[shader("pixel")]
float4 Shade(Surface surface) : SV_Target {
  return float4(AddFog(surface.color, surface.distance), 1);
}
