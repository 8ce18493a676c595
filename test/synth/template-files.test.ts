import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readTextFile } from '../../lib/config/yaml/text-file';

describe('readTextFile', () => {
  const directory = mkdtempSync(join(tmpdir(), 'text-file-'));
  afterAll(() => rmSync(directory, { recursive: true }));
  const writeTestFile = (content: string | Buffer) => {
    writeFileSync(join(directory, 'file'), content);
    return join(directory, 'file');
  };

  test('removes the byte order mark and converts CRLF to LF', () => {
    expect(readTextFile(writeTestFile('\uFEFFcafé\r\nb\r\n'))).toBe('café\nb\n');
  });

  test.each([
    ['Latin-1', Buffer.from('café', 'latin1')],
    ['UTF-16', Buffer.from('\uFEFFa: b', 'utf16le')],
    ['UTF-16 without a mark', Buffer.from('a: b', 'utf16le')],
  ])('rejects %s', (_, bytes) => {
    expect(() => readTextFile(writeTestFile(bytes))).toThrow('Save it as UTF-8');
  });

  test('rejects a missing file, a directory and a large file', () => {
    expect(() => readTextFile(join(directory, 'none'))).toThrow('does not exist');
    expect(() => readTextFile(directory)).toThrow('is a directory');
    expect(() => readTextFile(writeTestFile('12345'), 4)).toThrow('5 bytes, and the limit is 4');
  });
});
