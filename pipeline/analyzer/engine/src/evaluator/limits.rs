//! Every bound on evaluation. They count work, never time, so results do not depend on the machine.

/// Steps for one run of an entry point.
pub const RUN_STEPS: u64 = 45_000_000;
/// Steps kept back to ask a server for its lists.
pub const LISTING_STEPS: u64 = 20_000_000;
pub const HEAP_OBJECTS: usize = 1_500_000;
pub const LIVE_TEXT_BYTES: isize = 192 << 20;
pub const TEXT_BYTES: usize = 32 << 20;
pub const LIST_ITEMS: usize = 1_000_000;
pub const LOOP_TURNS: u32 = 500_000;
pub const CALL_DEPTH: usize = 400;
/// Calls past that depth in one run.
pub const CUT_CALLS: u32 = 10_000;
/// Servers built in one run.
pub const SERVERS: usize = 1_000;
/// Nesting of expressions and statements; deeper code is unknown.
pub const SYNTAX_DEPTH: u32 = 600;
/// Nesting of branches on unknown conditions.
pub const FORK_DEPTH: usize = 48;
/// Objects that one value may be. Past that they escape.
pub const ALTERNATIVES: usize = 128;
/// Steps for one function that a library may call, and for all of them in a run.
pub const CALLBACK_STEPS: u64 = 400_000;
pub const ESCAPE_STEPS: u64 = 6_000_000;
/// Steps for one task or thread that builds no server.
pub const TASK_STEPS: u64 = 600_000;
/// Steps for the calls that a recursion on an unknown value stands for.
pub const RECURSION_STEPS: u64 = 2_000_000;
/// Steps for one call of a tool, and for all calls together.
pub const CALL_STEPS: u64 = 400_000;
pub const CALLS_STEPS: u64 = 5_000_000;
/// Steps after its latest new effect, for a call that has a gap.
pub const FRUITLESS_STEPS: u64 = 100_000;
/// Steps without new code or effects, after which such a call enters no function a second time.
pub const IDLE_STEPS: u64 = 4_000;
/// Once nothing can be certain, branches may nest one level less after each so many steps in them.
pub const DOUBTED_BRANCH_STEPS: u64 = 300_000;
/// A run with more objects than this is not kept in memory until its tools are called.
pub const KEPT_OBJECTS: usize = 150_000;
/// The same for a run without any setting, which is the likeliest to be called.
pub const KEPT_DEFAULT_OBJECTS: usize = 300_000;
/// Items of one generator.
pub const YIELDS: usize = 10_000;
/// Bytes of source parsed for one package, its dependencies included.
pub const PARSED_BYTES: usize = 40 << 20;
pub const JSON_DEPTH: usize = 100;
/// JSON values in one tool, prompt or resource.
pub const DEFINITION_NODES: usize = 200_000;
/// Entries of one list of tools, prompts or resources.
pub const LISTED_ITEMS: usize = 10_000;
pub const STACK_BYTES: usize = 256 << 20;
