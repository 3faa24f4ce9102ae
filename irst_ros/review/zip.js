// Writes a ZIP archive with no compression. Browsers have no call for it, and one download cannot
// otherwise carry folders.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

function crc32(bytes) {
  let sum = ~0;
  for (let k = 0; k < bytes.length; k++) sum = (sum >>> 8) ^ CRC_TABLE[(sum ^ bytes[k]) & 255];
  return ~sum >>> 0;
}

const u16 = (value) => [value & 255, (value >>> 8) & 255];
const u32 = (value) => [...u16(value), ...u16(value >>> 16)];

/** Takes pairs of a path and a Blob. */
async function zipOf(files) {
  const now = new Date();
  const time = (now.getHours() << 11) | (now.getMinutes() << 5) | (now.getSeconds() >> 1);
  const date = ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  const [VERSION, UNIX, UTF_8, READABLE_FILE] = [20, 3 << 8, 1 << 11, 0o100644 << 16];
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, content] of files) {
    const name = new TextEncoder().encode(path);
    const sum = crc32(new Uint8Array(await content.arrayBuffer()));
    const shared = [
      ...[VERSION, UTF_8, 0, time, date].flatMap(u16),
      ...[sum, content.size, content.size].flatMap(u32),
      ...[name.length, 0].flatMap(u16),
    ];
    const header = Uint8Array.of(...u32(0x04034b50), ...shared, ...name);
    entries.push(header, content);
    directory.push(...u32(0x02014b50), ...u16(UNIX | VERSION), ...shared);
    directory.push(...[0, 0, 0].flatMap(u16), ...u32(READABLE_FILE), ...u32(offset), ...name);
    offset += header.length + content.size;
  }
  const end = [
    ...u32(0x06054b50),
    ...[0, 0, files.length, files.length].flatMap(u16),
    ...[directory.length, offset].flatMap(u32),
    ...u16(0),
  ];
  return new Blob([...entries, Uint8Array.from(directory), Uint8Array.from(end)]);
}
