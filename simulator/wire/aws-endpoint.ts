import * as cloudFormation from '@aws-sdk/client-cloudformation';
import * as sts from '@aws-sdk/client-sts';
import type { Gateway } from '../gateway/gateway';
import type { Sessions } from '../iam/sessions';
import { ServiceError } from '../service';
import type { HttpRequest, HttpResponse, Network } from './http';
import { jsonProtocol } from './json';
import type { Protocol } from './protocol';
import { createQueryProtocol } from './query';
import { s3Protocol } from './s3';

const PROTOCOLS = new Map<string, Protocol>([
  ['cloudformation', createQueryProtocol(cloudFormation)],
  ['sts', createQueryProtocol(sts)],
  ['s3', s3Protocol],
]);

/** One endpoint for all services. The credential scope of a request's signature identifies the caller, the region and the service. */
export function createAwsEndpoint(gateway: Gateway, sessions: Sessions): Network {
  let requestCount = 0;
  const handleRequest = async (request: HttpRequest, requestId: string): Promise<HttpResponse> => {
    const scope = /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\//.exec(request.headers.authorization ?? '');
    if (!scope) return jsonProtocol.encodeError(new ServiceError('MissingAuthenticationToken', 'The request is not signed', 403), requestId);
    const [, accessKeyId, region, service] = scope;
    const protocol = PROTOCOLS.get(service) ?? jsonProtocol;
    try {
      const { operation, input } = protocol.decode(request);
      return protocol.encode(operation, await gateway.call(service, operation, input, sessions.getPrincipal(accessKeyId, region)));
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error;
      return { ...protocol.encodeError(error, requestId), ...(request.method === 'HEAD' && { body: undefined }) };
    }
  };
  return async (request) => {
    const requestId = `00000000-0000-4000-8000-${String(++requestCount).padStart(12, '0')}`;
    const response = await handleRequest(request, requestId);
    // S3 uses the second header, and the other services the first.
    return { ...response, headers: { ...response.headers, 'x-amzn-requestid': requestId, 'x-amz-request-id': requestId } };
  };
}
