package uk.ac.manchester.tornado.internal;

/** A lambda and its arguments. Native code reads the fields by name; the id is UTF-8. */
record JavaTask(byte[] id, Object code, Object[] arguments) {
}
