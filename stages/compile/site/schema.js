// A tool's parameters, from their JSON Schema.
/* global element, badge, textOf, expandable, muted */
/* exported asObject, parametersOf, placeOf */

const STRUCTURE = [
  ...["type", "nullable", "title", "description", "properties", "required", "items"],
  ...["anyOf", "oneOf", "allOf", "$ref", "$defs", "definitions", "$schema"],
];
/** A schema may refer to itself. */
const DEEPEST_TYPE = 3;

/**
 * @param {unknown} value
 * @returns {Schema}
 */
function asObject(value) {
  return value && typeof value === "object" ? /** @type {Schema} */ (value) : {};
}

/** @param {string} pointer */
function stepsOf(pointer) {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/**
 * @param {unknown} value
 * @param {Schema} root
 * @returns {Schema}
 */
function resolved(value, root) {
  const schema = asObject(value);
  if (typeof schema.$ref !== "string" || !schema.$ref.startsWith("#")) return schema;
  return { ...stepsOf(schema.$ref).reduce((node, step) => asObject(node[step]), root), ...schema };
}

/** @param {Schema} schema */
function optionsOf(schema) {
  return [schema.anyOf, schema.oneOf, schema.allOf].filter(Array.isArray).flat();
}

/**
 * The schema with its reference followed. One that is "this or null" becomes "this", `nullable`.
 * @param {unknown} value
 * @param {Schema} root
 * @returns {Schema}
 */
function simplified(value, root) {
  const schema = resolved(value, root);
  const options = optionsOf(schema).map((option) => resolved(option, root));
  const others = options.filter((option) => option.type !== "null");
  if (others.length !== 1 || schema.properties) return schema;
  const own = Object.entries(schema).filter(([word]) => !/^(any|one|all)Of$/.test(word));
  const nullable = options.length > 1 || schema.nullable;
  return { ...others[0], ...Object.fromEntries(own), nullable };
}

/**
 * `list of string or null`.
 * @param {Schema} schema
 * @param {Schema} root
 * @returns {string}
 */
function typeOf(schema, root, depth = 0) {
  /** @param {unknown} part */
  const inner = (part) =>
    depth < DEEPEST_TYPE ? typeOf(simplified(part, root), root, depth + 1) : "";
  const items = schema.items ? inner(schema.items) : "";
  const list = items ? `list of ${items.includes(" or ") ? `(${items})` : items}` : "list";
  const own = [schema.type ?? []].flat().map((type) => (type === "array" ? list : textOf(type)));
  const types = (own.length ? own : optionsOf(schema).map(inner)).filter(Boolean);
  if (schema.nullable === true && types.length) types.push("null");
  return [...new Set(types)].join(" or ");
}

/**
 * A schema's parts that have something of their own to show, each with its label.
 * @param {Schema} schema
 * @param {Schema} root
 */
function partsOf(schema, root) {
  /** @type {[string, unknown][]} */
  const parts = optionsOf(schema).map((option, at) => [
    `${schema.allOf ? "part" : "option"} ${at + 1}`,
    option,
  ]);
  if (schema.items) parts.push(["each item", schema.items]);
  const hasMore = parts.some(([, part]) =>
    Object.keys(simplified(part, root)).some((word) => !["type", "nullable"].includes(word)),
  );
  return [...Object.entries(asObject(schema.properties)), ...(hasMore ? parts : [])];
}

/**
 * @param {Schema} schema
 * @param {Schema} root
 * @returns {HTMLElement[]}
 */
function inspector(schema, root) {
  return partsOf(schema, root).map(([name, value]) => {
    const part = simplified(value, root);
    const isRequired = Array.isArray(schema.required) && schema.required.includes(name);
    const facts = Object.entries(part).filter(([word]) => !STRUCTURE.includes(word));
    return element(
      "div",
      { className: "nested" },
      element("code", {}, name),
      element("span", { className: "muted" }, ` ${typeOf(part, root)}`),
      isRequired && badge("required"),
      typeof part.description === "string" && element("p", { className: "text" }, part.description),
      facts.length > 0 &&
        muted(facts.map(([word, fact]) => `${word}: ${JSON.stringify(fact)}`).join(" · ")),
      partsOf(part, root).length > 0 &&
        expandable("", [`Inside ${name}`], () => inspector(part, root)),
    );
  });
}

/** @param {Schema} tool */
function parametersOf(tool) {
  const root = asObject(tool.inputSchema);
  return inspector(simplified(root, root), root);
}

/**
 * Where a JSON pointer into a definition leads. `/inputSchema/properties/a/items/properties/b/type`
 * has the part `parameter`, the name `a[].b` and the keyword `type`.
 * @param {string} pointer
 */
function placeOf(pointer) {
  const [first = "", ...steps] = stepsOf(pointer);
  if (first === "arguments")
    return { part: "argument", name: steps[0] ?? "", keyword: steps[1] ?? "" };
  if (first !== "inputSchema" && first !== "outputSchema")
    return { part: "", name: "", keyword: steps[0] ?? first };
  let name = "";
  let keyword = "";
  while (steps.length) {
    const step = steps.shift() ?? "";
    if (steps.length && ["properties", "$defs", "definitions"].includes(step))
      name += `${name && "."}${steps.shift()}`;
    else if (steps.length && step === "items") name += "[]";
    else if (steps.length && /^(any|one|all)Of$/.test(step)) steps.shift();
    else keyword = step;
  }
  const parts =
    first === "inputSchema" ? ["input schema", "parameter"] : ["output schema", "output field"];
  return { part: parts[name ? 1 : 0], name, keyword };
}
