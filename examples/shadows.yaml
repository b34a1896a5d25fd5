Shaders:
  - { Stage: RayGeneration, Entry: Camera }
  - { Stage: ClosestHit, Entry: Surface }
  - { Stage: Miss, Entry: Sky }
DispatchParameters:
  DispatchGroupCount: [4, 1, 1]
Buffers:
  - Name: Corners
    Format: Float32
    Data: [
      # A wall, and a small triangle in front of it.
      -1, -1, 2,   -1, 6, 2,   3, -1, 2,
      -0.5, -0.5, 1,   0, 0.5, 1,   0.5, -0.5, 1,
    ]
  - { Name: Out, Format: Float32, FillSize: 16 }
AccelerationStructures:
  BLAS:
    - { Name: Room, Triangles: [{ VertexBuffer: Corners, VertexCount: 6 }] }
  TLAS:
    - { Name: Scene, Instances: [{ BLAS: Room }] }
RayTracingPipelineConfig: { MaxTraceRecursionDepth: 2 }
HitGroups:
  - { Name: Solid, ClosestHit: Surface }
ShaderBindingTable:
  RayGen: { ShaderName: Camera }
  Miss: [{ ShaderName: Sky }]
  HitGroup: [{ ShaderName: Solid }]
DescriptorSets:
  - Resources:
    - { Name: Scene, Kind: AccelerationStructure, DirectXBinding: { Register: 0 } }
    - { Name: Out, Kind: RWStructuredBuffer, DirectXBinding: { Register: 0 } }
