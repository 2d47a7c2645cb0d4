package dev.spillway.internal.compare;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Tells whether an object is plain data of a bounded size: numbers, strings, arrays and lists, and
 * the job's own classes made of those. A buffer or a stream is not, since reading it moves its
 * position.
 */
final class PlainData {
  private static final int OBJECT_SIZE = 16;
  private static final int REFERENCE_SIZE = 4;

  /** An object that holds itself reaches this. */
  private static final int MAX_DEPTH = 16;

  /** Each class's instance fields that are not primitive, or null if the class is not plain. */
  private final Map<Class<?>, List<Field>> references = new HashMap<>();

  private long room;

  /** Whether {@code object} is plain, and takes no more than about {@code bytes}. */
  boolean fits(Object object, long bytes) {
    room = bytes;
    try {
      return visit(object, 0);
    } catch (IllegalAccessException closed) {
      return false;
    }
  }

  private boolean visit(Object object, int depth) throws IllegalAccessException {
    if (object == null || object instanceof Enum) {
      return true;
    }
    Class<?> type = object.getClass();
    room -= OBJECT_SIZE + (type == String.class ? ((String) object).length() : 0);
    if (type.isArray()) {
      room -= (long) Array.getLength(object) * (type == byte[].class ? 1 : REFERENCE_SIZE);
    }
    if (room < 0 || depth > MAX_DEPTH) {
      return false;
    }
    if (isValue(type) || type.isArray() && type.getComponentType().isPrimitive()) {
      return true;
    }
    Iterable<?> members = membersOf(object);
    if (members == null) {
      return false;
    }
    for (Object member : members) {
      if (!visit(member, depth + 1)) {
        return false;
      }
    }
    return true;
  }

  /** Null if the object is not plain. */
  private Iterable<?> membersOf(Object object) throws IllegalAccessException {
    Class<?> type = object.getClass();
    if (object instanceof Object[]) {
      return Arrays.asList((Object[]) object);
    } else if (isJavas(type)) {
      return object instanceof List ? (List<?>) object : null;
    }
    if (!references.containsKey(type)) {
      references.put(type, referencesOf(type));
    }
    List<Field> fields = references.get(type);
    if (fields == null) {
      return null;
    }
    List<Object> members = new ArrayList<>();
    for (Field field : fields) {
      members.add(field.get(object));
    }
    return members;
  }

  private static List<Field> referencesOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> owner = type; owner != Object.class; owner = owner.getSuperclass()) {
      if (isJavas(owner)) {
        return null;
      }
      for (Field field : owner.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) || field.getType().isPrimitive()) {
          continue;
        }
        // The declared type also speaks for keys to come, in which the field may not be null.
        if (!mayBePlain(field.getType())) {
          return null;
        }
        field.setAccessible(true);
        fields.add(field);
      }
    }
    return fields;
  }

  private static boolean mayBePlain(Class<?> declared) {
    if (declared.isArray()) {
      return declared.getComponentType().isPrimitive() || mayBePlain(declared.getComponentType());
    }
    return !isJavas(declared)
        || isValue(declared)
        || declared.isAssignableFrom(String.class)
        || declared == Collection.class
        || List.class.isAssignableFrom(declared);
  }

  private static boolean isValue(Class<?> type) {
    return type == String.class
        || type == Boolean.class
        || type == Character.class
        || type == Class.class
        || type == UUID.class
        || type == Date.class
        || isJavas(type) && Number.class.isAssignableFrom(type);
  }

  private static boolean isJavas(Class<?> type) {
    return type.getName().startsWith("java.");
  }
}
