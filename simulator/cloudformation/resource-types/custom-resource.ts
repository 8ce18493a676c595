import type { CloudContext } from '../../context';
import type { Functions } from '../../lambda/functions';
import { StackFailure, stringifyScalars } from '../../template';
import type { ParentStack, Resource } from '../parent-stack';
import { parseMessage, type PresignedUrls } from '../presigned-urls';
import { type ProvisionResult, raceWithCancellation, type ResourceChange, type ResourceType } from '../resource-type';

const MAX_TIMEOUT_SECONDS = 3600;
const RESPONSE_URL_SECONDS = 7200;
const MAX_DUPLICATE_DELAY_SECONDS = 600;
const MAX_PHYSICAL_ID_BYTES = 1024;
const LARGE_REQUEST_BYTES = 256 * 1024;

type RequestTarget = Pick<Resource, 'logicalId' | 'type' | 'properties'>;

/** Sends custom resource requests to the function in `ServiceToken`. If the simulator does not run that function, the request succeeds. */
export class CustomResource implements ResourceType {
  private readonly lastRequestIds = new Map<string, string>();

  constructor(private readonly context: CloudContext, private readonly functions: Functions, private readonly urls: PresignedUrls) {}

  public async put(change: ResourceChange): Promise<ProvisionResult> {
    const { stack, logicalId, properties, previous } = change;
    if (/\{\{resolve:(ssm-secure|secretsmanager):/.test(JSON.stringify(properties))) {
      throw new StackFailure(`Secure dynamic references are not supported in: [${change.type}/Properties]`);
    }
    if (previous && previous.properties.ServiceToken !== properties.ServiceToken) throw new StackFailure('Modifying service token is not allowed.');
    // Until a response supplies a PhysicalResourceId, a Delete request carries an id that CloudFormation generated.
    const physicalId = previous?.physicalId ?? stack.generatePhysicalName(logicalId);
    change.setPhysicalId(physicalId);
    if (!this.functions.wasDeployed(properties.ServiceToken)) return { physicalId };

    const request = previous
      ? { RequestType: 'Update', PhysicalResourceId: physicalId, OldResourceProperties: this.encodeProperties(previous.properties) }
      : { RequestType: 'Create' };
    const response = await raceWithCancellation(change, this.sendRequest(stack, change, request));
    if (!previous) change.setPhysicalId(response.PhysicalResourceId);
    checkStatus(response);
    return { physicalId: response.PhysicalResourceId, attributes: response.Data ?? {}, attributesAreComplete: true };
  }

  public async delete(resource: Resource, stack: ParentStack): Promise<void> {
    if (!this.functions.wasDeployed(resource.properties.ServiceToken)) return;
    checkStatus(await this.sendRequest(stack, resource, { RequestType: 'Delete', PhysicalResourceId: resource.physicalId }));
  }

  private async sendRequest(stack: ParentStack, { logicalId, type, properties }: RequestTarget, details: object): Promise<any> {
    const timeout = Number(properties.ServiceTimeout ?? MAX_TIMEOUT_SECONDS);
    if (!(timeout >= 1 && timeout <= MAX_TIMEOUT_SECONDS)) throw new StackFailure(`ServiceTimeout must be from 1 to ${MAX_TIMEOUT_SECONDS} seconds`);
    const requestIdentifiers = { StackId: stack.id, RequestId: this.createRequestId(`${stack.id}/${logicalId}`), LogicalResourceId: logicalId };

    const response = parseMessage(await new Promise<Buffer>((receive, reject) => {
      this.invokeProvider(properties.ServiceToken, {
        ...details,
        ...requestIdentifiers,
        ServiceToken: properties.ServiceToken,
        ResponseURL: this.urls.createUrl({ operation: 'Respond', location: stack, lifetimeSeconds: RESPONSE_URL_SECONDS, receive }),
        ResourceType: type,
        ResourceProperties: this.encodeProperties(properties),
      });
      this.context.clock.schedule(timeout, () => reject(new StackFailure(
        'CloudFormation did not receive a response from your Custom Resource. '
          + `Please check your logs for requestId [${requestIdentifiers.RequestId}].`,
      )));
    }));
    for (const [field, value] of Object.entries(requestIdentifiers)) {
      if (response[field] !== value) throw new StackFailure(`Invalid ${field}`);
    }
    const physicalId = response.PhysicalResourceId;
    if (!physicalId || typeof physicalId !== 'string' || Buffer.byteLength(physicalId) > MAX_PHYSICAL_ID_BYTES) {
      throw new StackFailure('Invalid PhysicalResourceId');
    }
    return response;
  }

  private encodeProperties(properties: object): unknown {
    const encoded = stringifyScalars(properties);
    return this.context.unknowns.emptyCollectionsDropped ? dropEmptyCollections(encoded) : encoded;
  }

  private createRequestId(resourceKey: string): string {
    const lastRequestId = this.lastRequestIds.get(resourceKey);
    const requestId = lastRequestId && this.context.faults.shouldInject('reusedRequestIds') ? lastRequestId : this.context.random.nextUuid();
    this.lastRequestIds.set(resourceKey, requestId);
    return requestId;
  }

  private invokeProvider(functionArn: string, request: object): void {
    const { clock, faults, random, unknowns } = this.context;
    if (unknowns.largeRequestsRejected && Buffer.byteLength(JSON.stringify(request)) > LARGE_REQUEST_BYTES) {
      throw new StackFailure(`The request to the custom resource provider exceeds ${LARGE_REQUEST_BYTES} bytes.`);
    }
    const invoke = (): void => this.functions.invokeAsync(functionArn, request);
    invoke();
    if (faults.shouldInject('duplicateRequests')) {
      clock.schedule(random.nextNumber() < 0.5 ? 0 : random.nextNumber() * MAX_DUPLICATE_DELAY_SECONDS, invoke);
    }
  }
}

/** The reviver visits members before their parent, so an object that contained only empty collections is dropped too. */
function dropEmptyCollections(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), function (this: unknown, _key, member) {
    return typeof member === 'object' && Object.keys(member ?? {}).length === 0 && !Array.isArray(this) ? undefined : member;
  });
}

function checkStatus({ Status, Reason, RequestId }: Record<string, string>): void {
  if (Status === 'SUCCESS') return;
  throw new StackFailure(`Received response status [${Status}] from custom resource. Message returned: ${Reason} (RequestId: ${RequestId})`);
}
