import { embed, image } from "keelmcp";
import { z } from "zod";
import { png } from "./media.js";

export function addPrompts(server) {
  server.prompt("test_simple_prompt", {
    description: "One message",
    run: () => "This is a simple prompt for testing.",
  });
  server.prompt("test_prompt_with_arguments", {
    description: "Repeats its arguments",
    args: z.object({ arg1: z.string().describe("The first"), arg2: z.string().describe("The second") }),
    complete: { arg1: ["paris", "park", "party"] },
    run: ({ arg1, arg2 }) => `Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`,
  });
  server.prompt("test_prompt_with_embedded_resource", {
    description: "Holds a resource's contents",
    args: z.object({ resourceUri: z.string() }),
    run: ({ resourceUri }) => [
      embed({ uri: resourceUri, mimeType: "text/plain", text: "Embedded resource content for testing." }),
      "Please process the embedded resource above.",
    ],
  });
  server.prompt("test_prompt_with_image", {
    description: "Holds an image",
    run: () => [image(png, "image/png"), "Please analyze the image above."],
  });
}
