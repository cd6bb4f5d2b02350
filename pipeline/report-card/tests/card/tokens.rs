use mcp_passport_report_card::{count_tokens, tool_tokens};
use serde_json::json;

#[test]
fn counts_equal_tiktokens_on_seeded_text() {
    const PARTS: &[&str] = &[
        " ",
        "  ",
        "\n",
        "\r\n",
        "\t",
        "\u{a0}",
        "\u{3000}",
        "the",
        "Tool",
        "HTTP",
        "a",
        "Z",
        "'s",
        "'LL",
        "'ſ",
        "'",
        "\"",
        "{\"",
        "\":",
        "/",
        "_",
        ".",
        "1",
        "2024",
        "½",
        "é",
        "e\u{301}",
        "\u{301}",
        "ǅ",
        "ʰ",
        "天气",
        "の",
        "한글",
        "Привет",
        "नमस्ते",
        "🙂",
        "\u{200b}",
        "\u{0}",
        "<|endoftext|>",
        "aaaaaaaa",
        "zqxjkvbw",
        "========",
    ];
    let reference = tiktoken_rs::o200k_base().unwrap();
    let mut state = 7_u64;
    let mut below = |bound: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    for _ in 0..3000 {
        let text: String = (0..below(14)).map(|_| PARTS[below(PARTS.len())]).collect();
        assert_eq!(count_tokens(&text), reference.encode_ordinary(&text).len(), "{text:?}");
    }
    let sent = r#"{"name":"a","description":"天气 report","inputSchema":{"type":"object"}}"#;
    let tool = json!({"inputSchema": {"type": "object"}, "title": "Left out", "description": "天气 report", "name": "a"});
    assert_eq!(tool_tokens(&tool), reference.encode_ordinary(sent).len());
}

#[test]
fn one_very_long_word_is_counted() {
    assert_eq!(count_tokens(&"a".repeat(80_000)), 10_000 * count_tokens("aaaaaaaa"));
}
