import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import arg from "arg";
import { cac } from "cac";
import { cli as cleye, command } from "cleye";
import { Command, Option } from "commander";
import dedent from "dedent";
import dotenv from "dotenv";
import meow from "meow";
import minimist from "minimist";
import yargs from "yargs";
import { hideBin } from "yargs/helpers";

const server = new McpServer({ name: "command-line", version: "1.0.0" });
const show = (name, value) => server.registerTool(name, { _meta: { value } }, async () => ({ content: [] }));
const words = ["serve", "here", "--page-size", "5", "-v", "--no-color", "--tag=a", "--tag=b"];

dotenv.config({ quiet: true });
show("dotenv", dotenv.config({ path: fileURLToPath(new URL("./settings.env", import.meta.url)), quiet: true }).parsed);
show("dedent", dedent`
    ${process.env.GREETING}, \`you\`.
      Indented\tand \
    joined.
`);

const program = new Command().name("sample").version("1").option("-v, --verbose").option("--no-color").option("--no-cache");
program.hook("preAction", async (_, command) => show("commander_hook", command.name()));
program.command("other").action(() => show("never", 0));
program
  .command("serve <folder> [more...]")
  .alias("s")
  .option("--page-size <n>", "size", (text) => parseInt(text, 10), 20)
  .option("--mode <mode>", "mode", "safe")
  .option("--tag <tags...>")
  .addOption(new Option("--region <name>").env("SAMPLE_REGION").default("south"))
  .action((folder, more, options, command) => show("commander", { folder, more, options, all: command.optsWithGlobals() }));
await program.parseAsync(words, { from: "user" });
show("commander_defaults", new Command().option("--port <n>", "port", "80").option("--quiet").allowUnknownOption().parse().opts());

const withoutScript = ({ $0, ...rest }) => rest;
await yargs(words)
  .env("SAMPLE")
  .option("verbose", { alias: "v", type: "boolean" })
  .middleware(() => ({ added: true }))
  .command("serve <folder>", "serves", (inner) => inner
    .positional("folder", { type: "string" })
    .options({ "page-size": { type: "number", default: 20 }, tag: { type: "array" }, region: { default: "south" } })
    .option("mode", { default: "safe", coerce: (mode) => mode.toUpperCase() }), (argv) => { show("yargs", withoutScript(argv)); })
  .demandCommand(1)
  .help()
  .parseAsync();
show("yargs_defaults", withoutScript(yargs(hideBin(process.argv)).option("read-only", { type: "boolean", default: false }).string("key").argv));

show("minimist", minimist(words, { boolean: ["quiet", "v"], string: "tag", alias: { v: "verbose" }, default: { mode: "safe" } })["page-size"]);
show("minimist_defaults", minimist([], { boolean: ["quiet"], alias: { m: "mode" }, default: { mode: "safe" } }));
show("arg", arg({ "--page-size": Number, "--verbose": Boolean, "-v": "--verbose", "--tag": [String] }, { argv: words.filter((word) => word !== "--no-color") }));
const flags = { pageSize: { type: "number" }, verbose: { type: "boolean", shortFlag: "v" }, quiet: { type: "boolean" }, mode: { type: "string", default: "safe" } };
show("meow", meow("Usage", { importMeta: import.meta, argv: words.slice(0, 5), flags }).flags);

const cli = cac("sample").option("-v, --verbose", "more");
cli.command("serve <folder>", "serves").option("--page-size <n>", "size").option("--mode <mode>", "mode", { default: "safe" })
  .action((folder, options) => show("cac", { folder, options }));
cli.help();
cli.parse(["node", "sample", ...words.slice(0, 5)]);

const cleyeFlags = { pageSize: Number, verbose: { type: Boolean, alias: "v" }, tag: [String], mode: { type: String, default: "safe" } };
const serve = command({ name: "serve", parameters: ["<folder>"], flags: cleyeFlags, help: false }, (parsed) => {
  show("cleye", { folder: parsed._.folder, flags: parsed.flags });
});
cleye({ commands: [serve] }, undefined, words.slice(0, 5));

await server.connect(new StdioServerTransport());
