// Translation for scripts, with the names that Django's makemessages looks for.
// The page carries the translations of its language. English has none, so each text stands for itself.
const catalog = JSON.parse(document.getElementById("script-catalog")?.textContent ?? "{}");
const { lang } = document.documentElement;
// This is made at its first use, because that takes milliseconds.
let plurals;

// The browser's own variant of the page's language, such as en-GB, says how its reader writes a date.
export const locale = navigator.languages.find((tag) => tag.startsWith(lang.slice(0, 2))) ?? lang;

// Writes a whole number as playground/language/numbers.py does.
export function localCount(count) {
  const english = count.toLocaleString("en");
  return lang === "es" ? english.replaceAll(",", "\u00a0") : english;
}

export const gettext = (text) => catalog[text] ?? text;

export function ngettext(singular, plural, count) {
  const forms = catalog[singular] ?? [singular, plural];
  plurals ??= new Intl.PluralRules(lang);
  return plurals.select(count) === "one" ? forms[0] : forms.at(-1);
}

// Fills in named arguments, which are written as in Python: %(name)s.
export const interpolate = (text, values) => text.replace(/%\((\w+)\)s/g, (_, name) => values[name]);
