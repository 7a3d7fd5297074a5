// Carries the explorer's requests to the server and the replies back. It sits in a fragment, so nothing else reruns.

const listeners = new WeakMap();

export default function ({ data, parentElement, setStateValue }) {
  const isNew = !listeners.has(parentElement);
  const remove = () => removeEventListener("zsl-request", listeners.get(parentElement));
  remove();
  listeners.set(parentElement, ({ detail }) => setStateValue("wanted", detail));
  addEventListener("zsl-request", listeners.get(parentElement));
  if (isNew) dispatchEvent(new Event("zsl-ready"));
  if (data.reply) dispatchEvent(new CustomEvent("zsl-reply", { detail: data.reply }));
  return () => {
    remove();
    listeners.delete(parentElement);
  };
}
