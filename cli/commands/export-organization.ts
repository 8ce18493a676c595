import { writeFileSync } from 'node:fs';
import { readOrganization } from '../../lambda/api';
import { ROOT_OU } from '../../lib/contract/identifiers';
import { createCommandClients } from '../aws/session';
import { ExitCode } from '../exit-code';
import { ExportOptions } from '../options';
import { validateOutputPath } from '../output/file';
import { escapeDocument } from '../output/terminal';
import { formatOrganizationFile, OrganizationFile } from '../rehearse/organization-file';

export async function runExportOrganization(options: ExportOptions): Promise<number> {
  validateOutputPath('--output', options.output);
  const { organizations } = createCommandClients(options);
  const { rootId, managementAccountId, accounts, organizationalUnits } = await readOrganization(organizations, { includeOuTree: true });
  const pathsById = new Map([[rootId!, ROOT_OU], ...organizationalUnits.map(({ id, path }): [string, string] => [id, path])]);
  // The organization file lists the management account first.
  const getSortKey = (accountId: string): number => (accountId === managementAccountId ? -1 : Number(accountId));
  const file: OrganizationFile = {
    accounts: accounts.toSorted((a, b) => getSortKey(a.id) - getSortKey(b.id)).map(({ id, name, parentId, email, state }) => (
      { id, name, organizationalUnit: pathsById.get(parentId!)!, email, closed: state === 'ACTIVE' ? undefined : true }
    )),
    organizationalUnits: Array.from(pathsById, ([id, path]) => ({ path, id })),
  };
  const text = escapeDocument(options.json ? `${JSON.stringify(file, undefined, 2)}\n` : formatOrganizationFile(file));
  if (options.output === undefined) process.stdout.write(text);
  else writeFileSync(options.output, text);
  return ExitCode.OK;
}
