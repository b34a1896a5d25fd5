"""A shader for each rule, with all that it breaks. Microsoft's validator reports the same names.

The shaders leave their flags at 0, so the echoes that ECHOES matches are listed only where they
are the point.
"""

from tiny_shaders import FLOATS, HANDLE, THREADS, element, heap, record, shader

ECHOES = r"Sm\.Incompatible|Meta\.FlagsUsage"
CASES = []
# fmt: off


def case(rules, *args, edit=("", ""), **options):
    CASES.append((rules, shader(*args, **options).replace(*edit)))


# Metadata
case("Meta.Target", edit=("dxil-ms-dx", "x86_64"))
case("Meta.Known", named="!notes = !{!0}")
case("Meta.VersionSupported", edit=("i32 1, i32 10", "i32 1, i32 11"))
case("Sm.DxilVersion", edit=("i32 1, i32 0}", "i32 1, i32 2}"))
case("Meta.FlagsUsage", props=f"i32 0, i64 4, {THREADS}")
case("Meta.WellFormed", "cs_6_2", named="!dx.typeAnnotations = !{!9}\n!9 = !{i32 1}")

# Attachments
BRANCH = "br label %next, !dx.controlflow.hints !9\nnext:"
for rules, hints in {"Meta.BranchFlatten": "i32 1, i32 2", "Meta.ForceCaseOnSwitch": "i32 5", "Meta.InvalidControlFlowHint": "i32 9"}.items():
    case(rules, body=BRANCH, named=f'!9 = distinct !{{!9, !"dx.controlflow.hints", {hints}}}')
case("Meta.ControlFlowHintNotOnControlFlow", body="%a = add i32 1, 2, !dx.controlflow.hints !0")
case("Meta.Used", body="%a = add i32 1, 2, !note !0")
case("Meta.Used Meta.ValueRange Meta.WellFormed", body="%a = add i32 1, 2, !dx.nonuniform !{i32 2}")
case("Meta.WellFormed", body="br label %next, !llvm.loop !0\nnext:")
case("Meta.WellFormed", body="%p = alloca i32\nstore i32 1, i32* %p, !tbaa !0")
case("Instr.MinPrecisionNotPrecise", body="%a = add i16 1, 2, !dx.precise !{i32 1}", props=f"i32 0, i64 32, {THREADS}")

# Thread groups, wave sizes and nodes
case("Sm.ThreadGroupChannelRange", props="i32 4, !{i32 1, i32 1, i32 65}")
case("Sm.MaxTheadGroup", props="i32 4, !{i32 64, i32 32, i32 1}")
for rules, (low, high, preferred) in {
    "Sm.WaveSizeValue": (12, 0, 0),
    "Sm.WaveSizeAllZeroWhenUndefined": (0, 8, 0),
    "Sm.WaveSizeMaxAndPreferredZeroWhenNoRange": (8, 0, 8),
    "Sm.WaveSizeMaxGreaterThanMin": (16, 8, 0),
    "Sm.WaveSizePreferredInRange": (8, 16, 32),
    "": (8, 32, 16),
}.items():
    case(rules, "cs_6_8", props=f"{THREADS}, i32 23, !{{i32 {low}, i32 {high}, i32 {preferred}}}")
case("Sm.WaveSizeNeedsSM66or67", "cs_6_8", props=f"{THREADS}, i32 11, !{{i32 8}}")
case("Sm.WaveSizeTagDuplicate", "cs_6_6", props=THREADS + ", i32 11, !{i32 8}" * 2)
case("Sm.WaveSizeExpectsOneParam", "cs_6_6", props=THREADS + ", i32 11, !{i32 8, i32 8}")
case("Sm.WaveSizeRangeExpectsThreeParams", "cs_6_8", props=THREADS + ", i32 23, !{i32 8, i32 0, i32 0, i32 0}")
case("Sm.WaveSizeOnComputeOrNode", "ps_6_6", props="i32 11, !{i32 8}")
NODE, RECORD = f"i32 8, i32 15, {THREADS}, i32 13", "!{i32 1, i32 97}"
case("Meta.ComputeWithNode", "lib_6_8", props=f"i32 8, i32 5, {THREADS}, i32 13, i32 1")
case("Decl.MultipleNodeInputs", "lib_6_8", props=f"{NODE}, i32 1, i32 20, !{{{RECORD}, {RECORD}}}")
case("Decl.NodeLaunchInputType", "lib_6_8", props=f"{NODE}, i32 2, i32 20, !{{{RECORD}}}")
case("Instr.SVConflictingLaunchMode", "lib_6_8", "%a = call i32 @dx.op.groupId.i32(i32 94, i32 0)", props=f"{NODE}, i32 2")
COMPLETE = "call void @dx.op.outputComplete(i32 241, %dx.types.NodeRecordHandle %r)\n"
MAKE_RECORD = "%r = call %dx.types.NodeRecordHandle @dx.op.createNodeInputRecordHandle(i32 250, i32 0)\n"
case("Instr.NodeRecordHandleUseAfterComplete", "lib_6_8", MAKE_RECORD + COMPLETE * 2, props=f"{NODE}, i32 1")

# Group-shared memory
SHARED = "@g = addrspace(3) global [8193 x i32] undef"
INDEX = "%p = getelementptr [8193 x i32], [8193 x i32] addrspace(3)* @g, i32 0, i32 1\n"
SMALL = ("8193", "8")
case("Sm.MaxTGSMSizeOnEntry", body=INDEX, top=SHARED)
case("", body=INDEX, top=SHARED, edit=("8193", "8192"))
case("Sm.ExplicitTGSMSizeOnEntry", "cs_6_10", INDEX, top=SHARED, props=f"{THREADS}, i32 24, i32 64")
case("Sm.TGSMUnsupported", "ps_6_0", INDEX, top=SHARED, edit=SMALL)
case("Instr.InBoundsAccess", body=INDEX, top=SHARED, edit=("8193", "1"))
case("Instr.FailToResloveTGSMPointer", body=INDEX + "%q = select i1 true, i32 addrspace(3)* %p, i32 addrspace(3)* %p", top=SHARED, edit=SMALL)
case("Instr.NoGenericPtrAddrSpaceCast", body=INDEX + "%q = addrspacecast i32 addrspace(3)* %p to i32*", top=SHARED, edit=SMALL)

# Declarations and control flow
case("Decl.UsedInternal", top="@g = internal global i32 0")
case("Decl.NotUsedExternal", body="store i32 1, i32* @g", top="@g = external global i32")
case("Decl.DxilFnExtern", body="call void @f()", top="declare void @f()")
case("Decl.UsedExternalFunction", top="declare void @dx.op.barrier(i32, i32)")
case("Decl.FnIsCalled", "lib_6_3", "%a = icmp eq void ()* @f, null", top="declare void @f()", props="i32 8, i32 7")
case("Decl.FnAttribute", edit=("@main() {", '@main() "fast"="yes" {'))
case("Decl.FnFlattenParam", top="define void @f(%Pair* %p) {\nret void\n}")
case("Decl.ResourceInFnSig", "lib_6_3", top=f"define void @f({HANDLE} %h) {{\nret void\n}}", props="i32 8, i32 7")
CASES.append(("Decl.ShaderReturnVoid", shader().replace("ret void", "ret i32 0").replace("void", "i32")))
case("Flow.FunctionCall", params="i32 %a")
NO_BODY = ("define void @main() {\nentry:\n\nret void\n}", "declare void @main()")
case("Meta.EntryFunction Decl.DxilFnExtern", edit=NO_BODY)
case("Flow.NoRecursion", body="call void @f()", top="define void @f() {\ncall void @f()\nret void\n}")
case("Flow.DeadLoop", body="br i1 true, label %a, label %b\na:\nbr label %a\nb:")
case("Flow.Reducible", body="br i1 true, label %a, label %b\na:\nbr label %b\nb:\nbr i1 true, label %a, label %c\nc:")

# Types and instructions
for rules, body in {
    "Types.I8": "%a = add i8 1, 2",
    "Types.IntWidth": "%a = add i24 1, 2",
    "Types.NoMultiDim": "%a = alloca [2 x [2 x float]]",
    "Types.NoPtrToPtr": "%a = alloca { float* }",
    "Types.NoVector": "%a = alloca <2 x float>",
    "Decl.DxilNsReserved Instr.DxilStructUser": f"%a = alloca {FLOATS}",
    "Instr.Allowed": "%a = extractelement <2 x i32> zeroinitializer, i32 0",
    "Instr.NoReadingUninitialized": "%a = add i32 undef, 2",
    "Instr.NoIDivByZero": "%a = sdiv i32 1, 0",
    "Instr.NoUDivByZero": "%a = udiv i32 1, 0",
    "Instr.ExtractValue": "%a = extractvalue [2 x i32] zeroinitializer, 0",
    "Instr.PtrBitCast": "%a = alloca i32\n%b = bitcast i32* %a to double*",
    "Instr.StructBitCast": "%a = alloca %Pair\n%b = bitcast %Pair* %a to [2 x float]*",
    "Instr.MinPrecisonBitCast": "%a = bitcast i16 1 to half",
    "Instr.AtomicOpNonGroupsharedOrRecord": "%a = alloca i32\n%b = atomicrmw add i32* %a, i32 1 seq_cst",
    "": "%a = alloca i32\nstore i32 undef, i32* %a",
}.items():
    case(rules, body=body)
case("Instr.AtomicConst", body="%b = atomicrmw add i32 addrspace(3)* @g, i32 1 seq_cst", top="@g = addrspace(3) constant i32 0")

# Operations
INFINITY = "%a = call float @dx.op.unary.f32(i32 {}, float 0x7FF0000000000000)"
for rules, body in {
    "Instr.NoIndefiniteAcos": INFINITY.format(15),
    "Instr.NoIndefiniteAsin": INFINITY.format(16),
    "Instr.NoIndefiniteLog": INFINITY.format(23),
    "Instr.NoIndefiniteDsxy": INFINITY.format(83),
    "Instr.IllegalDXILOpCode": INFINITY.format(9999),
    "Instr.OpConst": INFINITY.format("undef"),
    "Instr.Oload": "%a = call double @dx.op.unary.f64(i32 12, double 1.0)",
    "Instr.CallOload Instr.IllegalDXILOpFunction Decl.UsedExternalFunction": INFINITY.format(35),
    "Instr.ExpDXILOpCodeRequiresExpSM": "call void @dx.op.nop(i32 -2147483648)",
    "Sm.Opcode": "%a = call i32 @dx.op.threadId.i32(i32 93, i32 0)",
    "Sm.IsSpecialFloat": "%a = call i1 @dx.op.isSpecialFloat.f16(i32 8, half 0xH0000)",
    "Instr.BarrierModeForNonCS": "call void @dx.op.barrier(i32 80, i32 9)",
    "Instr.CheckAccessFullyMapped": "%a = call i1 @dx.op.checkAccessFullyMapped.i32(i32 71, i32 0)",
    "Sm.PSCoverageAndInnerCoverage": "%a = call i32 @dx.op.coverage.i32(i32 91)\n%b = call i32 @dx.op.innerCoverage.i32(i32 92)",
}.items():
    case(rules, "ps_6_0", body)
case("Instr.BarrierModeNoMemory", body="call void @dx.op.barrier(i32 80, i32 1)")
case("Instr.BarrierModeUselessUGroup", body="call void @dx.op.barrier(i32 80, i32 6)")
for rules, memory in {"Instr.BarrierFlagInvalid": 17, "Instr.BarrierRequiresNode": 4, "Instr.BarrierNonConstantFlagArgument": "undef", "": 15}.items():
    case(rules, "cs_6_8", f"call void @dx.op.barrierByMemoryType(i32 244, i32 {memory}, i32 4)")

# What an entry point offers to the functions that it calls
DERIVE = "define void @f() {\n%a = call float @dx.op.unary.f32(i32 83, float 1.0)\nret void\n}"
SYNC = "define void @f() {\ncall void @dx.op.barrier(i32 80, i32 9)\nret void\n}"
for rules, profile, top, props in (
    ("Sm.IncompatibleThreadGroupDim", "lib_6_6", DERIVE, "i32 8, i32 5, i32 4, !{i32 3, i32 1, i32 1}"),
    ("Sm.IncompatibleDerivLaunch", "lib_6_8", DERIVE, f"{NODE}, i32 3"),
    ("Sm.IncompatibleStage Sm.IncompatibleRequiresGroup", "lib_6_8", SYNC, "i32 8, i32 1"),
    ("Sm.IncompatibleDerivInComputeShaderModel Sm.IncompatibleOperation Sm.IncompatibleShaderModel", "lib_6_5", DERIVE, f"i32 8, i32 5, {THREADS}"),
):
    case(f"Sm.IncompatibleCallInEntry {rules}", profile, "call void @f()", top=top, props=props)

# The resource table
FLOAT_TAG, PLAIN = "!{i32 0, i32 9}", "i1 false, i1 false, i1 false"
TEXTURE = f"i32 2, i32 0, {FLOAT_TAG}"
for rules, srvs in {
    "Sm.InvalidResourceKind": [record(f"i32 0, i32 0, {FLOAT_TAG}")],
    "Sm.InvalidResourceCompType": [record("i32 2, i32 0, null")],
    "Sm.SampleCountOnlyOn2DMS": [record(f"i32 2, i32 4, {FLOAT_TAG}")],
    "Meta.TextureType": [record(TEXTURE, symbol="%Wide* undef")],
    "Meta.StructBufAlignment": [record("i32 12, i32 0, !{i32 1, i32 6}")],
    "Meta.StructBufAlignmentOutOfBound": [record("i32 12, i32 0, !{i32 1, i32 2052}")],
    "Meta.DenseResIDs": [record(TEXTURE, id=1)],
    "Sm.ResourceRangeOverlap": [record(TEXTURE), record(TEXTURE, id=1)],
    "": [record(TEXTURE), record(TEXTURE, id=1, register=1)],
}.items():
    case(rules, table=[srvs])
for rules, details in {
    "Sm.InvalidTextureKindOnUAV": f"i32 5, {PLAIN}, {FLOAT_TAG}",
    "Sm.InvalidSamplerFeedbackType": f"i32 17, {PLAIN}, !{{i32 2, i32 2}}",
    "Sm.ROVOnlyInPS": "i32 11, i1 false, i1 false, i1 true, null",
    "Sm.CounterOnlyOnStructBuf": "i32 11, i1 false, i1 true, i1 false, null",
    "Meta.CoherenceNotOnAppendConsume": "i32 12, i1 true, i1 true, i1 false, !{i32 1, i32 4}",
    "Instr.ReorderCoherentRequiresSM69": f"i32 11, {PLAIN}, !{{i32 4, i1 true}}",
}.items():
    case(rules, table=[[], [record(details)]])
case("Meta.ValidSamplerMode", table=[[], [], [], [record("i32 3, null")]])
case("Sm.CBufferSize", table=[[], [], [record("i32 65540, null")]])
case("Sm.CBufferTemplateTypeMustBeStruct", table=[[], [], [record("i32 4, null", symbol="float* undef")]])
for rules, first, second in (("Sm.CBufferOffsetOverlap", 16, 16), ("Sm.CBufferElementOverflow", 64, 0), ("Sm.CBufferArrayOffsetAlignment", 0, 4), ("", 20, 0)):
    members = ", ".join(f"!{{i32 3, i32 {offset}, i32 7, i32 9}}" for offset in (first, second))
    annotations = f"!dx.typeAnnotations = !{{!9}}\n!9 = !{{i32 0, %C undef, !{{i32 48, {members}}}}}"
    case(rules, top="%C = type { float, [2 x float] }", table=[[], [], [record("i32 48, null", symbol="%C* undef")]], named=annotations)
RESOURCE, GLOBAL = "@r = external global %Four", "%Four* @r"
LOAD_RESOURCE = "%a = load %Four, %Four* @r\n"
RAW = "i32 11, i32 0, null"
case("Instr.ResourceUser", "lib_6_3", "store %Four zeroinitializer, %Four* @r", top=RESOURCE, props="i32 8, i32 7", table=[[record(RAW, symbol=GLOBAL)]])
case("Instr.ResourceMapToSingleEntry", "lib_6_3", LOAD_RESOURCE, top=RESOURCE, props="i32 8, i32 7", table=[[record(RAW, symbol=GLOBAL), record(TEXTURE, id=1, register=1, symbol=GLOBAL)]])

# Handles and buffers
CREATE = f"%h = call {HANDLE} @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)\n"
COUNT = f"call i32 @dx.op.bufferUpdateCounter(i32 70, {HANDLE} %h, i8 {{}})\n"
COUNTED = [[], [record("i32 12, i1 false, i1 true, i1 false, !{i32 1, i32 4}")]]
case("Instr.OpConstRange", body=CREATE, table=COUNTED, edit=("i32 0, i1 false)", "i32 1, i1 false)"))
case("Sm.OpcodeInInvalidFunction", "cs_6_6", CREATE, table=COUNTED)
case("Instr.OnlyOneAllocConsume", body=CREATE + COUNT.format(1) + COUNT.format(-1), table=COUNTED)
case("Sm.64bitRawBufferLoadStore", "cs_6_2", CREATE + f"call %dx.types.ResRet.f64 @dx.op.rawBufferLoad.f64(i32 139, {HANDLE} %h, i32 0, i32 0, i8 1, i32 8)", table=COUNTED)
UAV, SAMPLER, COMPARISON, FLOAT4 = 4096, 14, 32782, 1033
U = "float undef"


def load(offset="undef", alignment=4):
    return f"call {FLOATS} @dx.op.rawBufferLoad.f32(i32 139, {HANDLE} %h, i32 0, i32 {offset}, i8 1, i32 {alignment})"


def store(mask, values=1):
    listed = ", ".join(["float 1.0"] * values + [U] * (4 - values))
    return f"call void @dx.op.bufferStore.f32(i32 69, {HANDLE} %h, i32 0, i32 undef, {listed}, i8 {mask})"


def filtered(function, code, coordinates, tail, slots=4, result=FLOATS):
    listed = ", ".join(["float 0.0"] * coordinates + [U] * (slots - coordinates))
    return f"call {result} @dx.op.{function}.f32(i32 {code}, {HANDLE} %h, {HANDLE} %s, {listed}, {tail})"


def sample(coordinates=2, offsets="i32 0, i32 0, i32 undef"):
    return filtered("sample", 60, coordinates, f"{offsets}, {U}")


def texel(level="undef", offset="undef"):
    return f"call {FLOATS} @dx.op.textureLoad.f32(i32 66, {HANDLE} %h, i32 {level}, i32 0, i32 0, i32 undef, i32 {offset}, i32 {offset}, i32 undef)"


CBUFFER_ROW = f"call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, {HANDLE} %h, i32 65)"
DIMENSIONS = f"%d = call %dx.types.Dimensions @dx.op.getDimensions(i32 72, {HANDLE} %h, i32 0)\n"
COMPARE = filtered("sampleCmp", 64, 3, f"i32 0, i32 0, i32 0, float 0.5, {U}")
LOD = filtered("calculateLOD", 81, 2, "i1 true", 3, "float")
for rules, kind, sampler, body in (
    ("", 11, SAMPLER, load()),
    ("Instr.CoordinateCountForRawTypedBuf", 11, SAMPLER, load(offset=0)),
    ("Instr.CoordinateCountForStructBuf", 12, SAMPLER, load()),
    ("Instr.ConstAlignForRawBuf", 11, SAMPLER, load(alignment="undef")),
    ("Instr.ResourceKindForBufferLoadStore", 10, SAMPLER, load()),
    ("Instr.ResourceClassForLoad Instr.ResourceKindForBufferLoadStore", 13, SAMPLER, load()),
    ("Instr.HandleNotFromCreateHandle Instr.OpConstRange Instr.ResourceKindForGetDim", 0, SAMPLER, DIMENSIONS),
    ("Instr.ResourceClassForUAVStore", 11, SAMPLER, store(1)),
    ("Instr.WriteMaskForTypedUAVStore", UAV + 10, SAMPLER, store(1)),
    ("Instr.WriteMaskGapForUAV Instr.WriteMaskMatchValueForUAVStore", UAV + 11, SAMPLER, store(5, 3)),
    ("Instr.UndefinedValueForUAVStore", UAV + 11, SAMPLER, store(3)),
    ("Instr.BufferUpdateCounterOnUAV Instr.BufferUpdateCounterOnResHasCounter", 12, SAMPLER, COUNT.format(1)),
    ("Instr.AtomicIntrinNonUAV", 11, SAMPLER, f"call i32 @dx.op.atomicBinOp.i32(i32 78, {HANDLE} %h, i32 0, i32 0, i32 undef, i32 undef, i32 1)"),
    ("Instr.CBufferOutOfBound", 13, SAMPLER, CBUFFER_ROW),
    ("Instr.CBufferClassForCBufferHandle", 11, SAMPLER, CBUFFER_ROW),
    ("", 2, SAMPLER, sample()),
    ("Instr.SamplerModeForSample", 2, COMPARISON, sample()),
    ("Instr.SamplerModeForSampleC Instr.ResourceKindForSampleC", 4, SAMPLER, COMPARE),
    ("Instr.ResourceClassForSamplerGather", UAV + 2, SAMPLER, sample()),
    ("Instr.ResourceKindForSample Instr.SampleCompType", 12, SAMPLER, sample()),
    ("Instr.ResourceCoordinateMiss", 2, SAMPLER, sample(1)),
    ("Instr.ResourceCoordinateTooMany", 2, SAMPLER, sample(3)),
    ("Instr.ResourceOffsetMiss", 2, SAMPLER, sample(2, "i32 0, i32 undef, i32 undef")),
    ("Instr.ResourceOffsetTooMany", 2, SAMPLER, sample(2, "i32 0, i32 0, i32 0")),
    ("Instr.TextureOffset", 2, SAMPLER, sample(2, "i32 8, i32 0, i32 undef")),
    ("Instr.ImmBiasForSampleB", 2, SAMPLER, filtered("sampleBias", 61, 2, f"i32 0, i32 0, i32 undef, float 16.0, {U}")),
    ("Instr.ResourceKindForGather", 4, SAMPLER, filtered("textureGather", 73, 3, "i32 0, i32 0, i32 0")),
    ("Instr.SamplerModeForLOD Instr.ResourceKindForCalcLOD", 3, COMPARISON, LOD),
    ("Instr.MipOnUAVLoad Instr.OffsetOnUAVLoad", UAV + 2, SAMPLER, texel(0, 0)),
    ("Instr.SampleIndexForLoad2DMS", 3, SAMPLER, texel()),
    ("Instr.ResourceKindForTextureLoad", 5, SAMPLER, texel()),
    ("Instr.ResourceKindForTextureStore", UAV + 10, SAMPLER, f"call void @dx.op.textureStore.f32(i32 67, {HANDLE} %h, i32 0, i32 0, i32 0, {'float 1.0, ' * 4}i8 15)"),
    ("Instr.MipLevelForGetDimension", 10, SAMPLER, DIMENSIONS),
    ("Instr.UndefResultForGetDimension", 2, SAMPLER, DIMENSIONS + "extractvalue %dx.types.Dimensions %d, 2"),
):
    case(rules, "ps_6_6", heap("h", kind, FLOAT4) + heap("s", sampler) + body)

# Ray tracing
for rules, params, props in (
    ("Decl.PayloadStruct Decl.AttrStruct", "float* %p, float* %a", "i32 10, i32 6, i32 4, i32 7, i32 4"),
    ("Decl.ParamStruct", "float* %p", "i32 12, i32 6, i32 4"),
    ("Decl.ExtraArgs", "%Pair* %p, %Pair* %a", "i32 11, i32 6, i32 8"),
    ("Decl.ShaderMissingArg", "", "i32 11, i32 6, i32 8"),
    ("Sm.RayShaderPayloadSize", "%Pair* %p", "i32 11, i32 6, i32 4"),
):
    case(rules, "lib_6_3", params=params, props=f"i32 8, {props}")
case("Sm.RayShaderSignatures", "lib_6_3", props="i32 8, i32 7", io=[[element()]])
HIT = "%dx.types.HitObject"
NOP = f"%o = call {HIT} @dx.op.hitObject_MakeNop(i32 266)\n"
VARIABLE = "%v = add i32 1, 2\n"
for rules, body in {
    "Decl.AllocateRayQueryFlagsAreConst": VARIABLE + "call i32 @dx.op.allocateRayQuery(i32 178, i32 %v)",
    "Decl.AllocateRayQuery2FlagsAreConst": VARIABLE + "call i32 @dx.op.allocateRayQuery2(i32 258, i32 0, i32 %v)",
    "Decl.AllowOpacityMicromapsExpectedGivenForceOMM2State": "call i32 @dx.op.allocateRayQuery2(i32 258, i32 1024, i32 0)",
    "Instr.UndefHitObject": f"call i1 @dx.op.hitObject_StateScalar.i1(i32 269, {HIT} undef)",
    "Instr.OperandRange": NOP + f"call float @dx.op.hitObject_StateVector.f32(i32 275, {HIT} %o, i32 3)",
    "Instr.ParamMultiple": NOP + f"call i32 @dx.op.hitObject_LoadLocalRootTableConstant(i32 288, {HIT} %o, i32 2)",
    "Instr.MayReorderThreadUndefCoherenceHintParam": NOP + f"call void @dx.op.maybeReorderThread(i32 268, {HIT} %o, i32 undef, i32 1)",
    "Instr.ResourceKindForTraceRay": heap("h", 11) + f"%p = alloca %Pair\ncall {HIT} @dx.op.hitObject_TraceRay.Pair(i32 262, {HANDLE} %h, {'i32 0, ' * 5}{'float 0.0, ' * 8}%Pair* %p)",
}.items():
    case(rules, "lib_6_9", body, props="i32 8, i32 7")

# Signatures
NOWHERE = (-1, -1)
ONE_UINT = {"type": 5, "mode": 1, "cols": 1}
CLIP = {"name": "SV_ClipDistance", "kind": 6}
BARYCENTRICS = {"name": "SV_Barycentrics", "kind": 28, "at": NOWHERE}
for rules, inputs in {
    "": [element(cols=2), element("B", cols=2, at=(0, 2))],
    "Meta.SemanticLen": [element("A" * 65)],
    "Meta.SignatureCompType": [element(type=0)],
    "Meta.IntegerInterpMode": [element(type=4, mode=2)],
    "Meta.InterpModeValid": [element(mode=8)],
    "Meta.SemanticShouldBeAllocated": [element(at=NOWHERE)],
    "Meta.SemanticShouldNotBeAllocated": [element("SV_SampleIndex", 12, **ONE_UINT)],
    "Meta.SemanticCompType": [element("SV_Position", 3, cols=3)],
    "Meta.SemanticIndexMax": [element("SV_Position", 3, index=1)],
    "Meta.SystemValueRows": [element("SV_Position", 3, rows=2)],
    "Meta.DuplicateSysValue Meta.SemanticIndexMax": [element("SV_Position", 3), element("SV_Position", 3, index=1, at=(1, 0))],
    "Meta.SemaKindValid Sm.Semantic": [element("SV_ViewID", 27, **ONE_UINT)],
    "Meta.NoSemanticOverlap": [element(), element("a", at=(1, 0))],
    "Meta.SignatureOutOfRange": [element(at=(32, 0))],
    "Meta.SignatureOverlap": [element(cols=2), element("B", cols=2, at=(0, 1))],
    "Meta.InterpModeInOneRow": [element(cols=1, mode=2), element("B", cols=1, mode=1, at=(0, 1))],
    "Meta.SignatureDataWidth": [element(cols=1), element("B", type=10, cols=1, at=(0, 1))],
    "Meta.SignatureIndexConflict": [element(rows=2, **ONE_UINT), element("SV_PrimitiveID", 10, at=(0, 1), **ONE_UINT)],
    "Meta.SignatureIllegalComponentOrder": [element("SV_PrimitiveID", 10, **ONE_UINT), element(at=(0, 1), **ONE_UINT)],
    "Meta.ClipCullMaxRows Meta.ClipCullMaxComponents": [element(**CLIP, index=row, at=(row, 0)) for row in range(3)],
    "Meta.BarycentricsFloat3 Meta.BarycentricsInterpolation": [element(**BARYCENTRICS)],
    "Meta.BarycentricsTwoPerspectives": [element(**BARYCENTRICS, cols=3, mode=2, index=index) for index in range(2)],
    "Sm.StreamIndexRange": [element(stream=1)],
}.items():
    case(rules, "ps_6_1", io=[inputs])
TARGET = {"name": "SV_Target", "kind": 16}
DEPTH = {"cols": 1, "at": NOWHERE}
for rules, outputs in {
    "Sm.PSOutputSemantic Sm.Semantic Sm.UndefinedOutput": [element()],
    "Sm.NoInterpMode": [element(**TARGET, mode=2)],
    "Sm.NoPSOutputIdx": [element(**TARGET, rows=2)],
    "Sm.PSTargetCol0": [element(**TARGET, cols=1, at=(0, 1))],
    "Sm.PSTargetIndexMatchesRow": [element(**TARGET, index=1)],
    "Sm.PSMultipleDepthSemantic Sm.UndefinedOutput": [element("SV_Depth", 17, **DEPTH), element("SV_DepthLessEqual", 18, **DEPTH)],
    "Sm.PSConsistentInterp Sm.UndefinedOutput": [element("SV_DepthLessEqual", 18, **DEPTH)],
}.items():
    case(rules, "ps_6_0", io=[[element("SV_Position", 3, mode=4)], outputs])
case("Sm.CompletePosition Sm.UndefinedOutput", "vs_6_0", io=[[], [element("SV_Position", 3)]])
case("Sm.CSNoSignatures Sm.Semantic", io=[[element()]])
case("Sm.ViewIDNeedsSlot", "ps_6_1", "call i32 @dx.op.viewID.i32(i32 138)", io=[[element(rows=32)]])
case("Container.ContentInvalid Container.PartMatches Container.UnusedItemInTable", "ps_6_0", io=[[element()]], edit=("i32 1, i8 4", "i32 2, i8 4"))
case("Container.ContentMatches Container.PartMatches Container.UnusedItemInTable", "ps_6_0", io=[[element(rows=2)]], edit=("i32 2, i8 4", "i32 1, i8 4"))
INPUT = "call float @dx.op.loadInput.f32(i32 4, i32 {}, i32 {}, i8 0, i32 {})"
for rules, body in {
    "Instr.OpConstRange": INPUT.format(1, 0, "undef"),
    "Instr.OperandRange": INPUT.format(0, 1, "undef"),
    "Sm.Operand": INPUT.format(0, 0, 0),
    "Instr.CannotPullPosition Instr.EvalInterpolationMode": "call float @dx.op.evalCentroid.f32(i32 89, i32 0, i32 0, i8 0)",
    "Instr.AttributeAtVertexNoInterpolation": "call float @dx.op.attributeAtVertex.f32(i32 137, i32 0, i32 0, i8 0, i8 0)",
}.items():
    case(rules, "ps_6_1", body, io=[[element("SV_Position", 3)]])
case("Instr.SignatureOperationNotInEntry", "ps_6_0", top=f"define void @f() {{\n{INPUT.format(0, 0, 'undef')}\nret void\n}}")

# Tessellation and geometry
FACTORS = element("SV_TessFactor", 25, rows=2, cols=1, at=(0, 3))
PATCH = "define void @patch() {\ncall void @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 0, i8 0, float 1.0)\nret void\n}"


def hull(rules, inputs=2, outputs=2, domain=1, partitioning=1, primitive=2, factor=8, signature=(), **options):
    numbers = ", ".join(f"i32 {n}" for n in (inputs, outputs, domain, partitioning, primitive))
    props = f"i32 3, !{{void ()* @patch, {numbers}, float {factor}.0}}"
    case(rules, "hs_6_0", top=PATCH, props=props, io=[signature, signature, [FACTORS]], **options)


hull("")
hull("Sm.HSInputControlPointCountRange", inputs=33)
hull("Sm.ZeroHSInputControlPointWithInput", inputs=0, signature=[element()])
hull("Sm.OutputControlPointCountRange", outputs=0)
hull("Sm.ValidDomain", domain=0)
hull("Meta.TessellatorPartition", partitioning=0)
hull("Meta.TessellatorOutputPrimitive", primitive=0)
hull("Meta.MaxTessFactor", factor=65)
hull("Sm.IsoLineOutputPrimitiveMismatch", primitive=3)
hull("Sm.TriOutputPrimitiveMismatch Sm.TessFactorSizeMatchDomain Sm.TessFactorForDomain", domain=2)
hull(
    "Sm.HullPassThruControlPointCountMatch Sm.OutputControlPointsTotalScalars Decl.DxilFnExtern",
    outputs=32,
    signature=[element(rows=32)],
    edit=NO_BODY,
)
case("Sm.DSInputControlPointCountRange", "ds_6_0", props="i32 2, !{i32 3, i32 33}")
case("Sm.InsideTessFactorSizeMatchDomain", "ds_6_0", props="i32 2, !{i32 3, i32 4}", io=[[], [], [element("SV_InsideTessFactor", 26, cols=1)]])
case("Sm.DomainLocationIdxOOB", "ds_6_0", "call float @dx.op.domainLocation.f32(i32 105, i8 2)", props="i32 2, !{i32 3, i32 4}")
for rules, state, outputs in (
    ("Sm.GSValidInputPrimitive", (4, 3, 1, 5, 1), []),
    ("Sm.GSOutputVertexCountRange", (3, 1025, 1, 5, 1), []),
    ("Sm.GSTotalOutputVertexDataRange", (3, 257, 1, 5, 1), [element()]),
    ("Sm.GSValidOutputPrimitiveTopology", (3, 3, 1, 4, 1), []),
    ("Sm.GSInstanceCountRange", (3, 3, 1, 5, 33), []),
    ("Sm.MultiStreamMustBePoint", (3, 3, 3, 5, 1), [element(stream=1)]),
):
    case(rules, "gs_6_0", props=f"i32 1, !{{{', '.join(f'i32 {n}' for n in state)}}}", io=[[], outputs])

# Meshes
COUNTS = "call void @dx.op.setMeshOutputCounts(i32 168, i32 1, i32 1)\n"
EMIT = "call void @dx.op.emitIndices(i32 169, i32 0, i32 0, i32 0, i32 0)\n"
PAYLOAD = "call %Pair* @dx.op.getMeshPayload.Pair(i32 170)\n"
DISPATCH = "call void @dx.op.dispatchMesh.Pair(i32 173, i32 1, i32 1, i32 1, %Pair* %p)\n"


def sometimes(code):
    return f"br i1 true, label %a, label %b\na:\n{code}br label %b\nb:\n"


def mesh(rules, body="", vertices=3, primitives=1, payload=8, **options):
    state = f"i32 {vertices}, i32 {primitives}, i32 2, i32 {payload}"
    case(rules, "ms_6_5", body, props=f"i32 9, !{{!{{i32 1, i32 1, i32 1}}, {state}}}", **options)


mesh("", COUNTS + EMIT + PAYLOAD)
mesh("Sm.MeshShaderMaxVertexCount Sm.MeshShaderMaxPrimitiveCount", vertices=257, primitives=257)
mesh("Instr.MultipleSetMeshOutputCounts Instr.MultipleGetMeshPayload", (COUNTS + PAYLOAD) * 2)
mesh("Instr.MissingSetMeshOutputCounts", EMIT)
mesh("Instr.NonDominatingSetMeshOutputCounts", sometimes(COUNTS) + EMIT)
mesh("Sm.MeshShaderPayloadSizeDeclared", PAYLOAD, payload=4)
mesh("Sm.MeshShaderPayloadSize", PAYLOAD, payload=16388)
mesh("Sm.MeshShaderOutputSize Sm.MeshShaderInOutSize", vertices=256, io=[[], [element(rows=12)]])
mesh("Sm.ConstantInterpMode", io=[[], [], [element(mode=2)]])
TOO_LOW = [element(mode=1, at=(32, 0))]
mesh("Sm.MeshVSigRowCount Sm.MeshPSigRowCount Sm.MeshTotalSigRowCount Meta.SignatureOutOfRange", io=[[], TOO_LOW, TOO_LOW])
for rules, body, payload in (
    ("", DISPATCH, 8),
    ("Instr.NotOnceDispatchMesh", "", 8),
    ("Instr.NotOnceDispatchMesh", DISPATCH * 2, 8),
    ("Instr.NonDominatingDispatchMesh", sometimes(DISPATCH), 8),
    ("Sm.AmplificationShaderPayloadSizeDeclared", DISPATCH, 0),
    ("Sm.AmplificationShaderPayloadSize", DISPATCH, 16388),
):
    case(rules, "as_6_5", "%p = alloca %Pair\n" + body, props=f"i32 10, !{{!{{i32 1, i32 1, i32 1}}, i32 {payload}}}")

# The view-ID state, and opcodes on another operation's function
case("Container.ContentMatches Container.PartMatches", "vs_6_0", io=[[element()], [element()]], named="!dx.viewIdState = !{!9}\n!9 = !{[3 x i32] [i32 4, i32 4, i32 1]}")
case("Instr.IllegalDXILOpFunction Instr.Oload", body="call void @dx.op.barrier(i32 81, i32 9)")
case("Decl.UsedExternalFunction Instr.CallOload Instr.IllegalDXILOpFunction", "cs_6_9", "call void @dx.op.barrier(i32 305, i32 9)")
case("Meta.VersionSupported Sm.DxilVersion Sm.OpcodeInInvalidFunction", body=CREATE, table=COUNTED, edit=("!0 = !{i32 1", "!0 = !{i32 0"))
case("Meta.IntegerInterpMode", "ps_6_0", io=[[element(type=18, mode=2)]])
