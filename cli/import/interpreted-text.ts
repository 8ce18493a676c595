/** A dynamic reference, and the encodings of the CDK's string, list and number tokens. None of them has an escape syntax. */
const INTERPRETED_TEXT = /\{\{resolve:|[$#]\{Token\[|-\d\.\d{10,16}e\+289/;

/** Returns the first part of `text` that the CDK or CloudFormation would replace, if `text` were a property of a construct. */
export function findInterpretedText(text: string): string | undefined {
  return INTERPRETED_TEXT.exec(text)?.[0];
}
