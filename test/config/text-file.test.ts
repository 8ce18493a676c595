import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readTextFile } from '../../lib/config/yaml/text-file';

const directory = mkdtempDisposableSync(join(tmpdir(), 'text-file-'));
afterAll(() => directory.remove());

function writeAndRead(content, maxBytes?) {
  const path = join(directory.path, 'file.yaml');
  writeFileSync(path, content);
  return readTextFile(path, maxBytes);
}

test('the byte order mark is removed and line endings become LF', () => {
  expect(writeAndRead('\uFEFFa\r\né\rc\n')).toBe('a\né\nc\n');
});

test.each([
  ['UTF-16 with a byte order mark', Buffer.from('\uFEFFa: b', 'utf16le')],
  ['UTF-16 without a byte order mark', Buffer.from('a: b', 'utf16le')],
  ['Latin-1', Buffer.from('a: é', 'latin1')],
])('%s is rejected', (_, bytes) => {
  expect(() => writeAndRead(bytes)).toThrow(/^\[InvalidEncoding\] .*file\.yaml/);
});

test('a file can have maxBytes bytes, and no more', () => {
  expect(writeAndRead('1234', 4)).toBe('1234');
  expect(() => writeAndRead('12345', 4)).toThrow(/^\[FileTooLarge\] .*5 bytes, and the limit is 4/);
});

test('a missing file and a directory are rejected', () => {
  expect(() => readTextFile(join(directory.path, 'missing.yaml'))).toThrow(/^\[FileNotFound\] .*missing\.yaml/);
  expect(() => readTextFile(directory.path)).toThrow(/^\[FileNotFound\] .*is a directory/);
});
