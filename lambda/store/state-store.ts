import {
  AttributeValue, DeleteItemCommand, DynamoDBClient, GetItemCommand, paginateQuery, PutItemCommand, PutItemCommandInput,
} from '@aws-sdk/client-dynamodb';
import { SCHEMA_VERSION } from '../../lib/contract/resource-properties';
import { hasCiphertext } from '../model/cipher';
import { assertSupportedSchemaVersion, ignoreErrors } from '../model/errors';
import { compressJson, decompressJson } from './codec';
import { ENCRYPTION_RECORD_ID, RECORD_KINDS, RecordKind, RecordTypes } from './schema/record-kinds';

type Item = Record<string, AttributeValue>;
type WriteCondition = Pick<PutItemCommandInput, 'ConditionExpression' | 'ExpressionAttributeNames' | 'ExpressionAttributeValues'>;

const JOB_RETENTION_SECONDS = 7 * 24 * 3600;
const IF_ABSENT: WriteCondition = { ConditionExpression: 'attribute_not_exists(id)' };

/** The provider's DynamoDB table. Every read is strongly consistent. */
export class StateStore {
  constructor(private readonly client: DynamoDBClient, private readonly tableName: string) {}

  public async getRecord<K extends RecordKind>(kind: K, id: string): Promise<RecordTypes[K] | undefined> {
    const item = await this.readItem(kind, id);
    return item && decodeItem(kind, item);
  }

  /** Returns all records of `kind`, or those whose id starts with `idPrefix`. */
  public async listRecords<K extends RecordKind>(kind: K, idPrefix?: string): Promise<RecordTypes[K][]> {
    return (await this.queryItems(kind, idPrefix)).map((item) => decodeItem(kind, item));
  }

  public async listIds(kind: RecordKind): Promise<string[]> {
    return (await this.queryItems(kind)).map((item) => item.id.S!);
  }

  public async putRecord<K extends RecordKind>(kind: K, id: string, record: RecordTypes[K]): Promise<void> {
    await this.writeItem(kind, id, record, 0, {});
  }

  public async putIfAbsent<K extends RecordKind>(kind: K, id: string, record: RecordTypes[K]): Promise<void> {
    await this.writeItem(kind, id, record, 0, IF_ABSENT);
  }

  /** Updates a record that has concurrent writers, with optimistic locking. `update` runs again after each conflict. */
  public async updateRecord<K extends RecordKind>(
    kind: K, id: string, update: (record: RecordTypes[K] | undefined) => RecordTypes[K],
  ): Promise<RecordTypes[K]> {
    for (;;) {
      const item = await this.readItem(kind, id);
      const record = update(item && decodeItem(kind, item));
      const ifUnchanged = item && {
        ConditionExpression: '#version = :version',
        ExpressionAttributeNames: { '#version': 'version' },
        ExpressionAttributeValues: { ':version': item.version },
      };
      if (await this.writeItem(kind, id, record, Number(item?.version.N ?? 0) + 1, ifUnchanged ?? IF_ABSENT)) return record;
    }
  }

  public async deleteRecord(kind: RecordKind, id: string): Promise<void> {
    await this.client.send(new DeleteItemCommand({ TableName: this.tableName, Key: getItemKey(kind, id) }));
  }

  private async isUpgrading(): Promise<boolean> {
    return (await this.getRecord('encryption', ENCRYPTION_RECORD_ID))?.status === 'upgrading';
  }

  private async queryItems(kind: RecordKind, idPrefix?: string): Promise<Item[]> {
    const pages = await Array.fromAsync(paginateQuery({ client: this.client }, {
      TableName: this.tableName,
      ConsistentRead: true,
      KeyConditionExpression: idPrefix ? '#kind = :kind AND begins_with(id, :prefix)' : '#kind = :kind',
      ExpressionAttributeNames: { '#kind': 'kind' },
      ExpressionAttributeValues: { ':kind': { S: RECORD_KINDS[kind].storedKind }, ...idPrefix && { ':prefix': { S: idPrefix } } },
    }));
    return pages.flatMap(({ Items = [] }) => Items);
  }

  private async readItem(kind: RecordKind, id: string): Promise<Item | undefined> {
    return (await this.client.send(new GetItemCommand({ TableName: this.tableName, Key: getItemKey(kind, id), ConsistentRead: true }))).Item;
  }

  /** Returns false if `condition` does not hold. */
  private async writeItem<K extends RecordKind>(
    kind: K, id: string, record: RecordTypes[K], version: number, condition: WriteCondition,
  ): Promise<boolean> {
    const body = compressJson(RECORD_KINDS[kind].codec.encode(record));
    const item: Item = { ...getItemKey(kind, id), format: { N: String(SCHEMA_VERSION) }, version: { N: String(version) }, body: { B: body } };
    // The release without encryption would send a ciphertext to AWS as a parameter value. Once no rollback can restore that release,
    // a higher format makes it refuse the record after a downgrade.
    if (kind === 'wave' && hasCiphertext((record as RecordTypes['wave']).stackSets) && !await this.isUpgrading()) {
      Object.assign(item, { format: { N: String(SCHEMA_VERSION + 1) }, plainFormat: item.format });
    }
    if (kind === 'job') item.expires = { N: String(Math.floor(Date.now() / 1000) + JOB_RETENTION_SECONDS) };
    const put = this.client.send(new PutItemCommand({ ...condition, TableName: this.tableName, Item: item }));
    return await ignoreErrors(['ConditionalCheckFailedException'], put) !== undefined;
  }
}

function getItemKey(kind: RecordKind, id: string): Item {
  return { kind: { S: RECORD_KINDS[kind].storedKind }, id: { S: id } };
}

function decodeItem<K extends RecordKind>(kind: K, item: Item): RecordTypes[K] {
  assertSupportedSchemaVersion('state record', Number((item.plainFormat ?? item.format).N));
  return RECORD_KINDS[kind].codec.decode(decompressJson(item.body.B!));
}
