import { z } from "zod";

export const schema = {
  litres: z.number().min(0).describe("How much"),
  kind: z.enum(["tap", "still"]).optional(),
  cup: z.object({ size: z.string().default("small") }),
};
export const metadata = {
  name: "boil_water",
  description: "Boil water.",
  annotations: { title: "Boil", readOnlyHint: false },
};
export default () => "hot";
