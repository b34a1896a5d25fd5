// dxc -T lib_6_5
// Four rays look along +z. One that hits is darker if something hides the light from its hit.
RaytracingAccelerationStructure Scene : register(t0);
RWStructuredBuffer<float> Out : register(u0);

struct Payload { float light; };

[shader("raygeneration")]
void Camera() {
  uint x = DispatchRaysIndex().x;
  RayDesc ray = {float3(x, 0, 0), 0, float3(0, 0, 1), 100};
  Payload payload = {0};
  TraceRay(Scene, RAY_FLAG_NONE, 0xFF, 0, 0, 0, ray, payload);
  Out[x] = payload.light;
}

[shader("closesthit")]
void Surface(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
  float3 position = WorldRayOrigin() + RayTCurrent() * WorldRayDirection();
  RayDesc shadow = {position, 0.01, float3(-1, 0, -1), 100};
  TraceRay(Scene, RAY_FLAG_SKIP_CLOSEST_HIT_SHADER, 0xFF, 0, 0, 0, shadow, payload);
  payload.light = 0.25 + 0.5 * payload.light;
}

[shader("miss")]
void Sky(inout Payload payload) { payload.light = 1; }
