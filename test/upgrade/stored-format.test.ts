// Compares the records that the two versions write in the same scenario. This detects a renamed field that no other scenario reads back.
import { brotliDecompressSync } from 'node:zlib';
import { deployAndExpectRollback } from '../support/deployments';
import { deployAndExpectSuccess, getAccountId } from '../support/fixtures';
import { addAccount, createBaselineOrganization, createBaselineStack, NEW_ACCOUNT_INDEX, PERMISSION_MODEL_NAMES } from './baseline';
import { currentRelease, useReleasedVersion } from './releases';

const released = useReleasedVersion();

/** Fields whose string values are enumerations that the other version compares. */
const ENUMERATION_PATH = /\.(kind|origin|state|lane|phase|stop|status|canary|cause)$/;

/** Fields that the released code stores but never reads, or reads as optional. */
const UNNEEDED_FIELD = new RegExp(`^(${[
  'job.memo.commit', 'job.memo.deploy', 'job.order.request.ServiceToken', 'job.order.request.ResourceProperties.inputs',
  'set.autoDeploys', 'set.traces', 'set.onTrial', 'set.progress.canary',
].map(RegExp.escape).join('|')})\\b`);

/** Returns `<path>: <type>` for each leaf of `value`, such as `set.journal.updated: boolean`. Hashes in keys are replaced by `#`. */
function listFields(value, path): string[] {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => listFields(item, `${path}[]`))];
  if (value && typeof value === 'object') {
    return Object.entries(value).flatMap(([key, item]) => listFields(item, `${path}.${key.replaceAll(/[\da-f]{8,}/gi, '#')}`));
  }
  return [`${path}: ${ENUMERATION_PATH.test(path) ? JSON.stringify(value) : typeof value}`];
}

async function collectStoredFields(release, model) {
  const org = await createBaselineOrganization(model);
  const runs = [await deployAndExpectSuccess(org, createBaselineStack(release, model)), await org.advance(300)];
  runs.push(await deployAndExpectRollback(org, createBaselineStack(release, model, { version: 2, isRestructured: true, fails: true })));
  addAccount(org);
  runs.push(await org.advance(900));
  // Both versions detach the instances of an account that has been closed and has left.
  for (const change of ['closeAccount', 'removeAccount']) {
    org[change](getAccountId(NEW_ACCOUNT_INDEX));
    runs.push(await org.advance(900));
  }
  runs.push(await deployAndExpectSuccess(org, createBaselineStack(release, model, { isRestructured: true })), await org.destroy('Baseline'));

  const items = runs.flatMap((run) => run.allCalls).filter(({ operation }) => operation === 'PutItem').map(({ input }) => input.Item);
  return new Set(items.flatMap(({ body, ...attributes }) => [
    ...listFields(attributes, 'item'),
    ...listFields(JSON.parse(brotliDecompressSync(Buffer.from(body.B, 'base64')).toString()), attributes.kind.S),
  ]));
}

test.each(PERMISSION_MODEL_NAMES)('the current code stores every field that the released code stores, with the same type (%s)', async (model) => {
  const releasedFields = await collectStoredFields(released, model);
  expect([...releasedFields]).toEqual(expect.arrayContaining(['set.journal.origin: "adopted"', 'wave.heldBack[]: string', 'bucket.region: string']));
  const missingFields = [...releasedFields.difference(await collectStoredFields(currentRelease, model))];
  expect(missingFields.filter((field) => !UNNEEDED_FIELD.test(field)).sort()).toEqual([]);
});
