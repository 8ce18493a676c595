import { findClosestMatch } from './suggestion';

const DIRECTIONS = ['central', 'east', 'west', 'north', 'south', 'northeast', 'northwest', 'southeast', 'southwest'];
const AREA_BY_TRANSPOSITION = new Map([['su', 'us'], ['ue', 'eu'], ['pa', 'ap']]);

/**
 * Returns the region that `name` misspells, such as `us-east-1` for `us-esat-1`, `su-east-1` or `us-east-01`, or `undefined`.
 * It checks the parts of the name instead of a list of regions, so that a new region such as `us-east-3` or `cl-south-1` is accepted.
 */
export function correctRegionName(name: string): string | undefined {
  const [, area, qualifier, direction, number] = /^([a-z]+)(-.+)?-([a-z]+)-(\d+)$/.exec(name.replace(/(north|south)-(east|west)/, '$1$2')) ?? [];
  if (!area) return undefined;
  const correctedDirection = findClosestMatch(direction, DIRECTIONS) ?? direction;
  const corrected = `${AREA_BY_TRANSPOSITION.get(area) ?? area}${qualifier ?? ''}-${correctedDirection}-${Number(number)}`;
  return corrected === name ? undefined : corrected;
}
