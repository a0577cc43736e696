// Verifies a signed call and its receipts with jose, given only the two keys
// that a relying party would have. Prints each token's id, or why it failed.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { calculateJwkThumbprint, importJWK, jwtVerify } from 'jose';

/** @typedef {import('jose').JWK} JWK */
/** @type {{root: JWK, gate: JWK, audience: string, call: string, approval: string, revocation: string, receipts: string[]}} */
const given = JSON.parse(readFileSync(0, 'utf8'));
/** @type {string[]} */
const ids = [];

/**
 * @param {string} token
 * @param {JWK} jwk
 * @param {string} kind
 * @param {string} [audience]
 */
async function verify(token, jwk, kind, audience) {
  const options = { algorithms: ['EdDSA'], typ: `mandate-${kind}+jwt`, audience };
  const { payload, protectedHeader } = await jwtVerify(token, await importJWK(jwk, 'EdDSA'), options);
  if (protectedHeader.kid !== (await calculateJwkThumbprint(jwk))) throw new Error('kid is not the thumbprint');
  ids.push(createHash('sha256').update(token.slice(0, token.lastIndexOf('.'))).digest('hex'));
  return payload;
}

try {
  const chain = given.call.split('~');
  let signer = given.root;
  for (const [i, token] of chain.entries()) {
    const parent = ids.at(-1);
    const claims = await verify(token, signer, i < chain.length - 1 ? 'link' : 'call', given.audience);
    if (claims.par_hash !== parent) throw new Error('par_hash is not the id of the parent');
    signer = claims.cnf?.jwk;
  }
  await verify(given.approval, given.root, 'approval');
  await verify(given.revocation, given.root, 'revocation');
  let previous;
  for (const token of given.receipts) {
    if ((await verify(token, given.gate, 'receipt')).prev !== previous) throw new Error('prev is not the last id');
    previous = ids.at(-1);
  }
  console.log(JSON.stringify({ ids }));
} catch (error) {
  console.log(JSON.stringify({ error: error.message }));
}
