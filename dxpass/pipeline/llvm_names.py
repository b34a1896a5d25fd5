"""LLVM's names for its passes, and the passes here that do the same work."""

# LLVM nests its loop passes in these. Here they are function passes.
LOOP_ADAPTORS = ("loop", "loop-mssa")

LLVM_NAMES: dict[str, str] = {
    "dxil-finalize-linkage": "finalize-linkage<keep-exports>",
    "dxil-forward-handle-accesses": "forward-handles,promote-locals",
    "dxil-resource-access": "lower-pointer-access",
    "dxil-cbuffer-access": "forward-handles,lower-pointer-access",
    "dxil-mem-intrinsics": "flatten-memory",
    "dxil-data-scalarization": "flatten-memory",
    "dxil-flatten-arrays": "flatten-memory",
    "dxil-intrinsic-expansion": "lower-intrinsics",
    "scalarizer": "split-vectors<native-too>",
    "scalarizer<load-store>": "split-vectors<native-too>",
    "dxil-legalize": "legalize-instructions,legalize-integers",
    "dxil-resource-implicit-binding": "place-bindings",
    "dxil-post-optimization-validation": "check-resources,check-root-signature",
    "dxil-translate-metadata": (
        "declare-resources<wide-components>,when<modern>(emit-metadata,prune-metadata),update-flags"
    ),
    "dxil-op-lower": (
        "lower-resource-ops,lower-intrinsics,legalize-lifetimes<stores-only>,annotate-op-effects"
    ),
    "dxil-prepare": "prune-metadata,strip-modern",
    # Only `legalize` drops unused resources, and this does not stop it. The names here keep them.
    "disable-dxil-remove-unused-resources": "",
    "dxil-pretty-printer": "print<llvm-bindings>",
    "print-dx-shader-flags": "print<llvm-flags>",
    "print<dxil-resources>": "print<llvm-resources>",
    "print<dxil-root-signature>": "print<llvm-root-signature>",
    "print<dxil-metadata>": "print<llvm-metadata>",
    **dict.fromkeys(
        ("sroa", "sroa<modify-cfg>", "sroa<preserve-cfg>", "mem2reg"), "promote-locals"
    ),
    **dict.fromkeys(("instsimplify", "early-cse", "dce", "adce"), "simplify<no-speculate>"),
    "instcombine": "combine,fold-known-bits",
    "simplifycfg": "simplify,thread-jumps",
    "gvn": "simplify<no-speculate>,forward-memory,propagate-constants",
    "dse": "forward-memory",
    **dict.fromkeys(("sccp", "correlated-propagation"), "propagate-constants"),
    "jump-threading": "thread-jumps",
    "loop-unroll-full": "loop-unroll",
    "always-inline": "inline",
    "globaldce": "drop-unused",
}
