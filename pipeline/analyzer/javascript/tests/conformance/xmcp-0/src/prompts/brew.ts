import { z } from "zod";

export const schema = { leaf: z.string().describe("Which tea"), milk: z.string().optional() };
export const metadata = { description: "Brew tea." };
export default () => "brew";
