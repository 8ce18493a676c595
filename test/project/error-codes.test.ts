import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMAND_ERROR_CODES } from '../../cli/error-codes';
import { PROVIDER_ERROR_CODES } from '../../lambda/model/error-codes';
import { CONFIG_ERROR_CODES } from '../../lib/config/error-codes';
import { SYNTH_ERROR_CODES } from '../../lib/contract/synth-error-codes';
import { SIMULATOR_ERROR_CODES } from '../../simulator/usage-errors';

/** Returns the first cell of each row in the tables of `page` whose first column is headed `Code`. */
function listDocumentedCodes(page: string): string[] {
  const tables = readFileSync(join(__dirname, '..', '..', 'docs', page), 'utf8').match(/^\| Code \|.*\n(\|.*\n)+/gm) ?? [];
  return tables.flatMap((table) => table.trim().split('\n').slice(2)).map((row) => row.split('|')[1].trim().replaceAll('`', ''));
}

test.each<[string, readonly string[]]>([
  ['troubleshooting.md', PROVIDER_ERROR_CODES],
  ['errors/synth.md', SYNTH_ERROR_CODES],
  ['errors/configuration.md', CONFIG_ERROR_CODES],
  ['errors/command.md', COMMAND_ERROR_CODES],
  ['testing.md', SIMULATOR_ERROR_CODES],
])('docs/%s has a row for each error code of its layer, and for no other code', (page, codes) => {
  const [declared, documented] = [new Set(codes), new Set(listDocumentedCodes(page))];
  expect(documented).toEqual(declared);
});
