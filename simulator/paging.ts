import { ServiceError } from './service';

interface PageRequest {
  readonly NextToken?: string;
  readonly MaxResults?: number;
}

/** A service's maximum page size, and its error code for an invalid MaxResults or NextToken. */
export interface Paging {
  readonly size: number;
  readonly errorCode: string;
}

/** Returns one page and the next token, which is an index into `items`. An item is omitted if `toView` returns undefined for it. */
export function getPage<T, V>(
  paging: Paging, request: PageRequest, items: readonly T[], toView: (item: T) => V | undefined,
): [V[], string | undefined] {
  const size = request.MaxResults ?? paging.size;
  if (size < 1 || size > paging.size) throw new ServiceError(paging.errorCode, `MaxResults must be between 1 and ${paging.size}, not ${size}`);
  if (!/^\d+$/.test(request.NextToken ?? '0')) throw new ServiceError(paging.errorCode, `Invalid NextToken ${request.NextToken}`);

  const views: V[] = [];
  for (let index = Number(request.NextToken ?? 0); index < items.length; index++) {
    const itemView = toView(items[index]);
    if (itemView === undefined) continue;
    if (views.length === size) return [views, String(index)];
    views.push(itemView);
  }
  return [views, undefined];
}
