// Encrypts what someone has left on a shared device, so that only the server can read it.
// It runs after survey.js. The other half is surveys/respondent/seals.py.
"use strict";

const CURVE = { name: "ECDH", namedCurve: "P-256" };
// So that the length of a seal tells little of what was chosen.
const PADDED_TO = 1024;

const bytesOf = (text) => new TextEncoder().encode(text);
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const toBase64 = (bytes) => btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));

// The key of one seal follows from a pair that is made for it, whose private half is never stored.
async function seal(text, serverKey, purpose) {
  const { subtle } = crypto;
  const server = await subtle.importKey("raw", fromBase64(serverKey), CURVE, false, []);
  const pair = await subtle.generateKey(CURVE, false, ["deriveBits"]);
  const point = await subtle.exportKey("raw", pair.publicKey);
  const shared = await subtle.deriveBits({ name: "ECDH", public: server }, pair.privateKey, 256);
  const key = await subtle.deriveKey(
    { name: "HKDF", hash: "SHA-256", salt: point, info: bytesOf(purpose) },
    await subtle.importKey("raw", shared, "HKDF", false, ["deriveKey"]),
    { name: "AES-GCM", length: 256 },
    false,
    ["encrypt"],
  );
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const padded = text.padEnd(Math.ceil(text.length / PADDED_TO) * PADDED_TO);
  return [point, iv, await subtle.encrypt({ name: "AES-GCM", iv }, key, bytesOf(padded))].map(toBase64).join(".");
}

function hasLeft(entry) {
  if (isOwn(entry)) return isCleared;
  // Only a page that is fresh from the server knows who has the device now.
  const isReplaced = entry.cookie === cookie && !isCleared && !has("copy");
  return isReplaced || !document.cookie.includes(`${entry.cookie}=`);
}

// Answers are sealed to be sent. Typed words of an unfinished block are sealed to wait for their writer.
async function sealBlock(block) {
  const entry = load(block);
  const typed = Object.entries(entry.answers).filter(([, answer]) => answer.typedAt && !entry.finish);
  const parts = [];
  if (isDue(entry)) {
    parts.push({ sealed: await seal(`${bodyOf(block, entry)}`, entry.publicKey, "answers"), finish: entry.finish });
  }
  if (typed.length) {
    const words = JSON.stringify([block, { ...entry, answers: Object.fromEntries(typed) }]);
    const typedAt = Math.max(...typed.map(([, answer]) => answer.typedAt));
    parts.push({ draft: await seal(words, entry.publicKey, `draft:${entry.owner}`), typedAt });
  }
  if (JSON.stringify(load(block)) !== JSON.stringify(entry)) return load(block)?.publicKey && sealBlock(block);
  const names = parts.map(() => toBase64(crypto.getRandomValues(new Uint8Array(12))));
  const { url, owner, rank } = entry;
  parts.forEach((part, n) => store(names[n], { url, owner, rank, isShared: true, answers: {}, ...part }));
  store(block, null);
}

// The server gives a draft's key to its writer alone, and never sees the words.
async function unsealDraft(name) {
  const [point, iv, words] = load(name).draft.split(".");
  const reply = await post(`${home}draft-key/`, new URLSearchParams({ point }));
  if (!reply?.says("Key")) return;
  const key = await crypto.subtle.importKey("raw", fromBase64(reply.text), "AES-GCM", false, ["decrypt"]);
  const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv: fromBase64(iv) }, key, fromBase64(words));
  if (isCleared) return;
  const [block, entry] = JSON.parse(new TextDecoder().decode(plain));
  store(block, { ...entry, ...load(block), answers: { ...entry.answers, ...load(block)?.answers } });
  store(name, null);
  if (block === token) location.reload();
}

// Without HTTPS a browser has no WebCrypto. What cannot be sealed is kept and sent as it is.
if (crypto.subtle) {
  hooks.seal = async () => {
    for (const block of blocks()) {
      const entry = load(block);
      if (entry?.publicKey && hasLeft(entry)) await sealBlock(block).catch(() => {});
      else if (entry?.draft && isOwn(entry) && !isCleared) await unsealDraft(block).catch(() => {});
    }
  };
}
