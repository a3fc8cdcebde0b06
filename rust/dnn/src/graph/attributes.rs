//! The graph API's kinds of descriptor, and the attributes that each has, under cuDNN's numbers.

choices!(
    pub(super) enum Kind {
        Pointwise = 0,
        Convolution = 1,
        Engine = 2,
        EngineConfiguration = 3,
        Heuristics = 4,
        Plan = 5,
        IntermediateInfo = 6,
        KnobChoice = 7,
        KnobInfo = 8,
        LayoutInfo = 9,
        ForwardOperation = 10,
        BackwardFilterOperation = 11,
        BackwardDataOperation = 12,
        PointwiseOperation = 13,
        StatisticsOperation = 14,
        Graph = 15,
        VariantPack = 16,
        Tensor = 17,
        Matmul = 18,
        MatmulOperation = 19,
        FinaliseStatisticsOperation = 20,
        Reduction = 21,
        ReductionOperation = 22,
        BatchNormWeightsOperation = 23,
    }

    /// The type of an attribute's elements.
    pub(super) enum Element {
        Handle = 0,
        DataType = 1,
        Boolean = 2,
        Int64 = 3,
        Float = 4,
        Double = 5,
        Pointer = 6,
        ConvolutionMode = 7,
        HeuristicsMode = 8,
        KnobType = 9,
        NanPropagation = 10,
        NumericalNote = 11,
        LayoutType = 12,
        AttributeName = 13,
        PointwiseMode = 14,
        Descriptor = 15,
        StatisticsMode = 16,
        FinaliseMode = 17,
        Reducer = 18,
        BehaviourNote = 19,
    }
);

/// Defines a constant for each attribute's number, and `describe`, which gives its name, its owner and its type.
macro_rules! attributes {
    ($($kind:ident { $($name:ident = $number:literal: $type:ident,)+ })+) => {
        $($(#[allow(dead_code, reason = "some attributes are only stored")]
        pub(super) const $name: i32 = $number;)+)+

        pub(super) fn describe(attribute: i32) -> Option<(&'static str, Kind, Element)> {
            match attribute {
                $($($number => Some((stringify!($name), Kind::$kind, Element::$type)),)+)+
                _ => None,
            }
        }
    };
}

attributes! {
    Pointwise {
        POINTWISE_MODE = 0: PointwiseMode,
        POINTWISE_MATH_PREC = 1: DataType,
        POINTWISE_NAN_PROPAGATION = 2: NanPropagation,
        RELU_LOWER_CLIP = 3: Double,
        RELU_UPPER_CLIP = 4: Double,
        RELU_LOWER_CLIP_SLOPE = 5: Double,
        ELU_ALPHA = 6: Double,
        SOFTPLUS_BETA = 7: Double,
        SWISH_BETA = 8: Double,
    }
    Convolution {
        CONVOLUTION_COMP_TYPE = 100: DataType,
        CONVOLUTION_MODE = 101: ConvolutionMode,
        DILATIONS = 102: Int64,
        FILTER_STRIDES = 103: Int64,
        POST_PADDINGS = 104: Int64,
        PRE_PADDINGS = 105: Int64,
        SPATIAL_DIMS = 106: Int64,
    }
    Heuristics {
        HEURISTICS_MODE = 200: HeuristicsMode,
        HEURISTICS_GRAPH = 201: Descriptor,
        HEURISTICS_RESULTS = 202: Descriptor,
    }
    EngineConfiguration {
        CONFIGURATION_ENGINE = 300: Descriptor,
        INTERMEDIATE_INFO = 301: Descriptor,
        KNOB_CHOICES = 302: Descriptor,
    }
    Plan {
        PLAN_HANDLE = 400: Handle,
        PLAN_CONFIGURATION = 401: Descriptor,
        WORKSPACE_SIZE = 402: Int64,
        COMPUTED_INTERMEDIATE_UIDS = 403: Int64,
        RUN_ONLY_INTERMEDIATE_UIDS = 404: Int64,
    }
    KnobChoice {
        KNOB_TYPE = 600: KnobType,
        KNOB_VALUE = 601: Int64,
    }
    ForwardOperation {
        FORWARD_ALPHA = 700: Double,
        FORWARD_BETA = 701: Double,
        FORWARD_CONVOLUTION = 702: Descriptor,
        FORWARD_W = 703: Descriptor,
        FORWARD_X = 704: Descriptor,
        FORWARD_Y = 705: Descriptor,
    }
    BackwardDataOperation {
        BWD_DATA_ALPHA = 706: Double,
        BWD_DATA_BETA = 707: Double,
        BWD_DATA_CONVOLUTION = 708: Descriptor,
        BWD_DATA_W = 709: Descriptor,
        BWD_DATA_DX = 710: Descriptor,
        BWD_DATA_DY = 711: Descriptor,
    }
    BackwardFilterOperation {
        BWD_FILTER_ALPHA = 712: Double,
        BWD_FILTER_BETA = 713: Double,
        BWD_FILTER_CONVOLUTION = 714: Descriptor,
        BWD_FILTER_DW = 715: Descriptor,
        BWD_FILTER_X = 716: Descriptor,
        BWD_FILTER_DY = 717: Descriptor,
    }
    PointwiseOperation {
        POINTWISE_DESCRIPTOR = 750: Descriptor,
        POINTWISE_X = 751: Descriptor,
        POINTWISE_B = 752: Descriptor,
        POINTWISE_Y = 753: Descriptor,
        POINTWISE_ALPHA1 = 754: Double,
        POINTWISE_ALPHA2 = 755: Double,
        POINTWISE_DX = 756: Descriptor,
        POINTWISE_DY = 757: Descriptor,
    }
    StatisticsOperation {
        GENSTATS_MODE = 770: StatisticsMode,
        GENSTATS_MATH_PREC = 771: DataType,
        GENSTATS_X = 772: Descriptor,
        GENSTATS_SUM = 773: Descriptor,
        GENSTATS_SQSUM = 774: Descriptor,
    }
    Graph {
        GRAPH_HANDLE = 800: Handle,
        GRAPH_OPS = 801: Descriptor,
        ENGINE_GLOBAL_COUNT = 802: Int64,
    }
    Tensor {
        BYTE_ALIGNMENT = 900: Int64,
        DATA_TYPE = 901: DataType,
        DIMENSIONS = 902: Int64,
        STRIDES = 903: Int64,
        VECTOR_COUNT = 904: Int64,
        VECTORIZED_DIMENSION = 905: Int64,
        UNIQUE_ID = 906: Int64,
        IS_VIRTUAL = 907: Boolean,
        IS_BY_VALUE = 908: Boolean,
    }
    VariantPack {
        UNIQUE_IDS = 1000: Int64,
        DATA_POINTERS = 1001: Pointer,
        INTERMEDIATES = 1002: Pointer,
        WORKSPACE = 1003: Pointer,
    }
    Engine {
        ENGINE_GRAPH = 1300: Descriptor,
        ENGINE_GLOBAL_INDEX = 1301: Int64,
        KNOB_INFO = 1302: Descriptor,
        NUMERICAL_NOTE = 1303: NumericalNote,
        LAYOUT_INFO = 1304: Descriptor,
        BEHAVIOR_NOTE = 1305: BehaviourNote,
    }
    Matmul {
        MATMUL_COMP_TYPE = 1500: DataType,
    }
    MatmulOperation {
        MATMUL_A = 1520: Descriptor,
        MATMUL_B = 1521: Descriptor,
        MATMUL_C = 1522: Descriptor,
        MATMUL_DESCRIPTOR = 1523: Descriptor,
        IRREGULARLY_STRIDED_BATCH_COUNT = 1524: Int64,
    }
    Reduction {
        REDUCTION_OPERATOR = 1600: Reducer,
        REDUCTION_COMP_TYPE = 1601: DataType,
    }
    ReductionOperation {
        REDUCTION_X = 1610: Descriptor,
        REDUCTION_Y = 1611: Descriptor,
        REDUCTION_DESCRIPTOR = 1612: Descriptor,
    }
}
