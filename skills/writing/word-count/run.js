// Count a text's words, characters and paragraphs.

const HAN = /\p{Script=Han}/gu;

function count({ text }) {
  const han = text.match(HAN)?.length ?? 0;
  const words = text
    .replace(HAN, " ")
    .split(/[\s—]+/)
    .filter((word) => /[\p{L}\p{N}]/u.test(word)).length;
  const characters = Array.from(new Intl.Segmenter().segment(text), (each) => each.segment);
  return {
    words: words + han,
    characters: characters.length,
    characters_without_spaces: characters.filter((character) => character.trim()).length,
    paragraphs: text.split(/\n\s*\n/).filter((paragraph) => paragraph.trim()).length,
    reading_minutes: Math.ceil(words / 230 + han / 400),
  };
}

// Streams need no import, so this runs whether or not the folder lies in an ES module package.
let input = "";
process.stdin
  .setEncoding("utf8")
  .on("data", (chunk) => (input += chunk))
  .on("end", () => console.log(JSON.stringify(count(JSON.parse(input)))));
