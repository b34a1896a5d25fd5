# dxpass-run knot.yaml knot_vertex.ll knot_pixel.ll -r Picture -o knot.png
Shaders:
  - { Stage: Vertex, Entry: vertex }
  - { Stage: Pixel, Entry: pixel }
DispatchParameters:
  VertexCount: 49155  # the sky's 3, and 6 for each of 256 x 32 quads
Buffers:
  - { Name: Scene, Format: Float32, Data: [-0.5, 0.7, 0.8, 1.7778] }
  - Name: Picture
    Format: Float32
    Channels: 4
    FillSize: 8294400
    OutputProps: { Width: 960, Height: 540, Depth: 1 }
Bindings:
  RenderTarget: Picture
DescriptorSets:
  - Resources:
    - Name: Scene
      Kind: ConstantBuffer
      DirectXBinding: { Register: 0, Space: 0 }
