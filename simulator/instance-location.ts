export interface InstanceLocation {
  readonly account: string;
  readonly region: string;
}

export function getLocationKey(location: InstanceLocation): string {
  return `${location.account}/${location.region}`;
}

/** Returns the map key for a `name` that is unique within an account and region. */
export function getRegionalKey(location: InstanceLocation, name: string): string {
  return `${getLocationKey(location)}/${name}`;
}

/** A lazily created value for each account and region. Nested maps avoid building a string key for each lookup. */
export class AccountRegionMap<T> {
  private readonly byRegion = new Map<string, Map<string, T>>();

  constructor(private readonly create: () => T) {}

  public getOrCreate({ account, region }: InstanceLocation): T {
    return this.byRegion.getOrInsertComputed(region, () => new Map()).getOrInsertComputed(account, this.create);
  }
}
