// A knotted tube in front of an evening sky, made from vertex numbers alone.
// dxc -T vs_6_0 -E vertex knot.hlsl -Qkeep_reflect_in_dxil -Fc knot_vertex.ll
// dxc -T ps_6_0 -E pixel knot.hlsl -Qkeep_reflect_in_dxil -Fc knot_pixel.ll

static const uint Rings = 256, Sides = 32;
static const float Turn = 6.2831853;

cbuffer Scene { float3 Light; float Aspect; };

struct Surface {
  float4 position : SV_Position;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};

float3 curve(float t) {
  float radius = 2 + cos(3 * t);
  return float3(radius * sin(2 * t), radius * cos(2 * t) - 0.2, 1.2 * sin(3 * t));
}

// The first triangle is the sky, which has no normal. Each six vertices after it are one quad.
Surface vertex(uint id : SV_VertexID) {
  Surface surface;
  if (id < 3) {
    surface.uv = float2(id == 1 ? 3 : -1, id == 2 ? 3 : -1);
    surface.position = float4(surface.uv, 0.999, 1);
    surface.normal = 0;
    return surface;
  }
  uint quad = (id - 3) / 6, corner = (id - 3) % 6;
  uint2 cell = uint2(quad / Sides, quad % Sides) + (uint2(0x32, 0x2C) >> corner & 1);
  surface.uv = cell / float2(Rings, Sides);

  float t = Turn * surface.uv.x, angle = Turn * surface.uv.y;
  float3 forward = normalize(curve(t + 0.01) - curve(t));
  float3 side = normalize(cross(forward, float3(0, 0, 1)));
  surface.normal = cos(angle) * side + sin(angle) * cross(forward, side);
  float3 place = curve(t) + 0.55 * surface.normal;
  float distance = 12 - place.z;
  surface.position = float4(3 * place.x / Aspect, 3 * place.y, distance - 8, distance);
  return surface;
}

float3 sky(float height) {
  return lerp(float3(0.16, 0.07, 0.12), float3(0.01, 0.02, 0.07), smoothstep(-1.2, 0.8, height));
}

float4 pixel(Surface surface) : SV_Target {
  // Derivatives keep the stripes' edges one pixel wide.
  float wave = sin(Turn * (36 * surface.uv.x + 2 * surface.uv.y));
  float stripe = saturate((wave - 0.8) / max(fwidth(wave), 1e-5) + 0.5);
  float3 color = sky(surface.uv.y);
  if (any(surface.normal)) {
    float3 normal = normalize(surface.normal), light = normalize(Light);
    float3 paint = 0.5 + 0.45 * cos(Turn * (surface.uv.x + float3(0, 0.33, 0.67)));
    paint = lerp(paint * paint, 0.95, stripe);
    float shine = pow(saturate(dot(normal, normalize(light + float3(0, 0, 1)))), 60);
    float rim = pow(1 - saturate(normal.z), 3);
    color = paint * (0.06 + 0.9 * saturate(dot(normal, light))) + 0.6 * shine + rim * sky(normal.y);
  }
  return float4(sqrt(saturate(color)), 1);
}
