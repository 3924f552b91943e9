// Chinese, Japanese and Korean labels in matplotlib's charts, whose own font has no such characters.

/**
 * Python that puts an installed CJK font behind whichever fonts a chart asks for. A matplotlibrc would not do: styles
 * reset it, and models name fonts such as SimHei that are not there. It waits for the import, which is slow.
 */
export const FONT_FALLBACK: string = `import sys

def mend(fonts):
    import functools, logging
    from matplotlib.ft2font import FT2Font
    find = getattr(fonts.FontManager, "_find_fonts_by_props", None)
    if not find:
        return

    def has_han(font):
        try:
            return FT2Font(font.fname).get_char_index(0x56FE) and "Last Resort" not in font.name
        except Exception:
            return False

    @functools.lru_cache(None)
    def spare():
        rank = lambda font: ("Sans CJK" not in font.name, " SC" not in font.name, font.weight != 400)
        found = next(filter(has_han, sorted(fonts.fontManager.ttflist, key=rank)), None)
        return [found.fname] if found else []

    fonts.FontManager._find_fonts_by_props = lambda *args, **more: list(dict.fromkeys([*find(*args, **more), *spare()]))
    # A missing font would be reported once for each label.
    logging.getLogger(fonts.__name__).setLevel(logging.ERROR)

class Watcher:
    def find_spec(self, name, path=None, target=None):
        if name != "matplotlib.font_manager":
            return None
        from importlib.machinery import PathFinder
        spec = PathFinder.find_spec(name, path)
        if spec:
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (load(module), mend(module))
        return spec

sys.meta_path.insert(0, Watcher())
`;

/** What the model should know if matplotlib found no font for some character. */
export function missingGlyphs(output: string): string[] {
  const boxes = "Some characters of the chart came out as boxes. Draw it again";
  if (/does not have a glyph for/.test(output)) return [`${boxes} with no $…$ in the labels that hold them.`];
  return /Glyph \d+ .{0,100}missing from/.test(output) ? [`${boxes} with English labels: no font has them.`] : [];
}
