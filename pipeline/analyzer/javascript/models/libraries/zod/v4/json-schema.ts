// `z.toJSONSchema`. Most schemas are plain trees and are written in one pass. Those with ids, cycles
// or intersections, and calls that ask for references or an override, take the slower walk over a graph.
import { isUnknown } from "passport:host";
import { unmodelled, type Dynamic, type Fields } from "../../shared/values.ts";
import { since } from "./edition.ts";
import { asJson, writeKeywords, type Walk } from "./keywords.ts";
import { globalRegistry } from "./registry.ts";
import { asKeySchema, compactUnion, foldIntersection, isSameJson } from "./simplify.ts";
import { transforms } from "./traits.ts";

const DIALECTS: Record<string, string> = {
  "draft-2020-12": "https://json-schema.org/draft/2020-12/schema",
  "draft-07": "http://json-schema.org/draft-07/schema#",
  "draft-04": "http://json-schema.org/draft-04/schema#",
};

const simplifies = since(5);
/** Earlier releases describe a copy only through its original. */
const copiesStandAlone = since(3);

abstract class Conversion implements Walk {
  declare target: string;
  declare io: string;
  declare unrepresentable: Dynamic;
  declare options: Fields;
  declare registry: Dynamic;
  /** The schemas being written, outermost first. */
  open: Dynamic[] = [];

  constructor(options: Fields) {
    const target = options.target ?? "draft-2020-12";
    this.target = target === "draft-7" ? "draft-07" : target === "draft-4" ? "draft-04" : target;
    this.io = options.io ?? "output";
    this.unrepresentable = options.unrepresentable;
    this.registry = options.metadata ?? globalRegistry;
    this.options = options;
  }

  abstract part(schema: Dynamic): Dynamic;

  annotate(schema: Dynamic, json: Fields, meta: Dynamic): void {
    if (meta !== undefined) Object.assign(json, meta);
    if (this.io !== "input") return;
    if (("default" in json || "examples" in json) && transforms(schema)) {
      delete json.default;
      delete json.examples;
    }
    if ("_prefault" in json) {
      if (json._prefault || since(4)) json.default ??= json._prefault;
      delete json._prefault;
    }
  }
}

class TreeConversion extends Conversion {
  needsGraph = false;

  part(schema: Dynamic): Dynamic {
    if (isUnknown(schema)) return schema;
    const internals = schema._zod;
    const type = internals.def.type;
    // Every cycle passes through one of these.
    const mayRecur = type === "object" || type === "lazy";
    if (
      type === "intersection" ||
      internals.toJSONSchema ||
      (mayRecur && this.open.includes(schema))
    ) {
      this.needsGraph = true;
    }
    const meta = this.metadata(schema);
    if (isUnknown(meta)) return meta;
    if (this.needsGraph) return {};
    if (mayRecur) this.open.push(schema);
    const json: Fields = {};
    const wrapped = writeKeywords(schema, json, this);
    const base = isUnknown(wrapped) ? wrapped : wrapped && this.part(wrapped);
    if (mayRecur) this.open.pop();
    if (isUnknown(base)) return base;
    if (meta !== undefined || base !== undefined) this.annotate(schema, json, meta);
    if (base !== undefined) return Object.assign(base, json);
    if (!simplifies) return json;
    if ("anyOf" in json && this.target !== "openapi-3.0") compactUnion(json);
    if (type === "record" && "propertyNames" in json)
      json.propertyNames = asKeySchema(json.propertyNames);
    return json;
  }

  /** What the registry would give, noting any id on the way. */
  metadata(schema: Dynamic): Dynamic {
    const own = this.registry._own(schema);
    const parent = schema._zod.parent;
    const inherited = parent && this.metadata(parent);
    if (isUnknown(own)) return own;
    if (own === undefined || isUnknown(inherited)) return inherited;
    if (own.id !== undefined) this.needsGraph = true;
    return inherited === undefined ? own : { ...inherited, ...own };
  }
}

interface Node {
  schema: Dynamic;
  /** What users of the schema hold. It is emptied to a `$ref` when the schema moves to the definitions. */
  json: Fields;
  uses: number;
  inCycle?: boolean;
  isOriginal?: boolean;
  isSettled?: boolean;
  /** The node whose keywords this one takes over. */
  base?: Node;
  definition?: Fields;
  name?: string;
}

class GraphConversion extends Conversion {
  nodes = new Map<Dynamic, Node>();
  unnamed = 0;

  part(schema: Dynamic): Dynamic {
    return isUnknown(schema) ? schema : this.visit(schema).json;
  }

  visit(schema: Dynamic): Node {
    if (isUnknown(schema)) return { schema, json: schema, uses: 1, isSettled: true };
    const known = this.nodes.get(schema);
    if (known !== undefined) {
      known.uses += 1;
      if (this.open.includes(schema)) known.inCycle = true;
      return known;
    }
    const custom = schema._zod.toJSONSchema?.();
    const node: Node = { schema, json: custom ?? {}, uses: 1 };
    this.nodes.set(schema, node);
    if (custom === undefined) {
      const parent = schema._zod.parent;
      this.open.push(schema);
      const wrapped =
        parent === undefined || copiesStandAlone
          ? writeKeywords(schema, node.json, this)
          : undefined;
      if (isUnknown(wrapped) || wrapped !== undefined) node.base = this.visit(wrapped);
      if (parent !== undefined) {
        const original = this.visit(parent);
        original.isOriginal = true;
        node.base ??= original;
      }
      this.open.pop();
    }
    this.annotate(schema, node.json, this.registry.get(schema));
    return node;
  }

  get section(): string {
    return this.target === "draft-2020-12" ? "$defs" : "definitions";
  }

  convert(schema: Dynamic): Dynamic {
    const root = this.visit(schema);
    const nodes = [...this.nodes.values()];
    for (const node of nodes) {
      if (node.inCycle && this.options.cycles === "throw")
        throw new Error("the schema has a cycle");
      const isShared = node.uses > 1 && this.options.reused === "ref";
      if (node === root || node.inCycle || isShared || this.registry.get(node.schema)?.id)
        this.moveToDefinitions(node, node === root);
    }
    for (const node of [...nodes].reverse()) this.settle(node);
    if (simplifies) this.simplify(nodes);

    const definitions: Fields = {};
    for (const node of nodes) {
      if (node.definition === undefined) continue;
      if (since(4) && (node === root || node.definition.id === node.name))
        delete node.definition.id;
      if (node.name !== undefined) definitions[node.name] = node.definition;
    }
    const json = { ...(root.name === undefined ? (root.definition ?? root.json) : root.json) };
    if (Object.keys(definitions).length > 0) json[this.section] = definitions;
    return asJson(json);
  }

  moveToDefinitions(node: Node, isRoot: boolean): void {
    const json = node.json;
    if (json.$ref) return;
    if (!isRoot || (json.id && since(5))) node.name = json.id ?? `__schema${this.unnamed++}`;
    node.definition = { ...json };
    for (const keyword of Object.keys(json)) delete json[keyword];
    const name = since(5) ? node.name?.replaceAll("~", "~0").replaceAll("/", "~1") : node.name;
    json.$ref = name === undefined ? "#" : `#/${this.section}/${name}`;
  }

  /** Gives a wrapper or a copy the keywords of its base, or a reference to it. */
  settle(node: Node): void {
    if (node.isSettled) return;
    node.isSettled = true;
    const json = node.definition ?? node.json;
    const base = node.base;
    const original = this.nodes.get(node.schema._zod.parent);
    if (base !== undefined) {
      this.settle(base);
      const own = { ...json };
      if (base.json.$ref && this.target !== "draft-2020-12")
        json.allOf = [...(json.allOf ?? []), base.json];
      else if (base !== original || !copiesStandAlone) Object.assign(json, base.json, own);
      else
        for (const link of ["$ref", "allOf"]) if (link in base.json) json[link] = base.json[link];
      if (copiesStandAlone) {
        Object.assign(json, own);
        dropRepeated(json, base);
      }
    }
    if (copiesStandAlone && original !== undefined && original !== base) {
      this.settle(original);
      if (original.json.$ref) json.$ref = original.json.$ref;
      dropRepeated(json, original);
    }
    if (this.options.override && (copiesStandAlone || !node.isOriginal)) {
      this.options.override({
        zodSchema: node.schema,
        jsonSchema: json,
        path: unmodelled("a schema's path"),
      });
    }
  }

  simplify(nodes: Node[]): void {
    const intersections: Dynamic[] = [];
    for (const node of nodes) {
      const json = node.definition ?? node.json;
      if (this.target !== "openapi-3.0") compactUnion(json);
      if ("propertyNames" in json) json.propertyNames = asKeySchema(json.propertyNames);
      if (node.schema._zod.def.type === "intersection" && "allOf" in json)
        intersections.unshift(json.allOf);
    }
    // Wrappers share their base's list, and inner intersections are folded first.
    for (const members of intersections) {
      for (const node of nodes) {
        const json = node.definition ?? node.json;
        if (json.allOf === members) foldIntersection(json);
      }
    }
  }
}

/** Keywords that a referenced definition already has are not said again beside the reference. */
function dropRepeated(json: Fields, target: Node): void {
  const definition = target.definition;
  if (definition === undefined) return;
  for (const keyword of Object.keys(json)) {
    if (
      keyword !== "$ref" &&
      keyword !== "allOf" &&
      keyword in definition &&
      isSameJson(json[keyword], definition[keyword])
    ) {
      delete json[keyword];
    }
  }
}

export function toJSONSchema(schema: Dynamic, options: Dynamic = {}): Dynamic {
  if (isUnknown(schema)) return schema;
  if (isUnknown(options)) return options;
  if ("_map" in schema) return unmodelled("converting a whole registry");
  const tree = new TreeConversion(options);
  tree.needsGraph = options.reused === "ref" || options.override !== undefined;
  let json = tree.part(schema);
  if (tree.needsGraph) json = new GraphConversion(options).convert(schema);
  return isUnknown(json) || !(tree.target in DIALECTS)
    ? json
    : { $schema: DIALECTS[tree.target], ...json };
}
