- name: folded
  description: >-
    Two lines
    become one.
  inputSchema: &input
    type: object
    properties:
      mode: { enum: [on, "off", no, 1.5, 0x10, ~, true] }
      since: { type: string, default: "2025-01-02" }
- name: literal
  description: |
    Kept
      as it is. 名前
  inputSchema: *input
