Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: Heights, Format: Float32, Stride: 4, Data: [0, 1, 5, 4] }
DescriptorSets:
  - Resources:
    - Name: Heights
      Kind: RWStructuredBuffer
      DirectXBinding: { Register: 0, Space: 0 }
