import { render } from "preact";
import { locale } from "./lib/locale.ts";
import { applyTheme } from "./lib/theme.ts";
import { App } from "./shell/app.tsx";

document.documentElement.lang = locale;
applyTheme();
const root = document.getElementById("root") as HTMLElement;
root.replaceChildren();
render(<App />, root);
