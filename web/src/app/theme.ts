/** Mantine's defaults, made dense and quiet. The console's own colours are in global.css. */
import { createTheme, type CSSVariablesResolver } from "@mantine/core";

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  fontFamilyMonospace: "'JetBrains Mono Variable', ui-monospace, monospace",
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.125rem" },
  headings: {
    fontWeight: "600",
    sizes: {
      h1: { fontSize: "1.125rem", lineHeight: "1.4" },
      h2: { fontSize: "0.9375rem", lineHeight: "1.4" },
      h3: { fontSize: "0.8125rem", lineHeight: "1.4" },
    },
  },
  defaultRadius: 6,
  cursorType: "pointer",
  respectReducedMotion: true,
  primaryColor: "brand",
  primaryShade: 7,
  black: "#1a1f26",
  colors: {
    // prettier-ignore
    brand: ["#e7f8f6", "#cdefeb", "#a0e2da", "#6fd3c7", "#48c4b6", "#27ad9f", "#159488", "#0e7c74", "#0c6660", "#0b514d"],
    // prettier-ignore
    dark: ["#dde2e8", "#b4bcc7", "#8f99a6", "#66707d", "#2e343d", "#242930", "#1b1f25", "#14171c", "#0f1115", "#0a0c0f"],
  },
  components: {
    Button: { defaultProps: { size: "xs", fw: 500, fz: "sm" } },
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    InputWrapper: { styles: { label: { marginBottom: 3, fontWeight: 500 } } },
    Text: { defaultProps: { size: "sm" } },
    Anchor: { defaultProps: { size: "sm" } },
    Tooltip: { defaultProps: { openDelay: 400, fz: "xs" } },
    Menu: { defaultProps: { shadow: "md", transitionProps: { duration: 0 } } },
    Modal: {
      defaultProps: { closeButtonProps: { "aria-label": "Close" } },
      styles: { title: { fontWeight: 600, fontSize: "0.9375rem" } },
    },
  },
});

export const cssVariablesResolver: CSSVariablesResolver = () => {
  const overrides = {
    "--mantine-color-dimmed": "var(--text-dimmed)",
    "--mantine-color-error": "var(--danger)",
  };
  return { variables: {}, light: overrides, dark: overrides };
};
