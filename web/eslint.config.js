import { readdirSync } from "node:fs";
import { join } from "node:path";
import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const features = readdirSync(join(import.meta.dirname, "src/features"));

/** Imports run one way: app, then features, then the shared folders. */
const forbidImports = (files, regex, message, ignores = []) => ({
  files,
  ignores,
  rules: { "no-restricted-imports": ["error", { patterns: [{ regex, message }] }] },
});

export default defineConfig(
  { ignores: ["dist", "src/api/schema.d.ts"] },
  js.configs.recommended,
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked, reactHooks.configs.flat.recommended],
    languageOptions: {
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/only-throw-error": [
        "error",
        { allow: [{ from: "package", package: "@tanstack/router-core", name: "Redirect" }] },
      ],
      // It concerns the React Compiler, which this build doesn't use.
      "react-hooks/incompatible-library": "off",
      "no-restricted-syntax": [
        "error",
        {
          selector:
            ":matches(JSXIdentifier, Identifier)[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "What came off the wire is only ever shown as text.",
        },
      ],
    },
  },
  forbidImports(
    ["src/*/**"],
    "^(@/|(\\.\\./)+)(app|features)(/|$)",
    "Shared code can't depend on a feature or on the app.",
    ["src/app/**", "src/features/**"],
  ),
  features.map((feature) =>
    forbidImports(
      [`src/features/${feature}/**`],
      `^(@/|(\\.\\./)+)(app|features|${features.join("|")})(/|$)`,
      "Features don't import each other. Compose them in src/app, or move the code to a shared folder.",
    ),
  ),
);
