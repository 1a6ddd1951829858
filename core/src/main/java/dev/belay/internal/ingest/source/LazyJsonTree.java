package dev.belay.internal.ingest.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * A JSON tree for validation that is parsed one block at a time. A fully parsed tree takes up to 48
 * times the size of its text, so this class only indexes the large arrays and objects, and parses
 * their contents on each access. Not thread-safe.
 */
public final class LazyJsonTree {
  static final int BLOCK_BYTES = 16 << 10;

  private static final int MAX_HEAP_BYTES_PER_JSON_BYTE = 48;
  private static final int PROPERTY_BYTES = 128;
  private static final int ERROR_BYTES = 400;
  private static final JsonMapper JSON = new JsonMapper();

  /** Thrown if validation would exceed the memory limit. */
  static final class MemoryLimitException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private MemoryLimitException() {
      super(null, null, false, false);
    }
  }

  /** The text of one value, or of consecutive small elements of an array. */
  private static final class Block {
    final int start;
    int end;

    /** Set if the block is one large array or object. */
    @Nullable JsonNode container;

    boolean countedAsRetained;

    Block(int start) {
      this.start = start;
    }
  }

  private final byte[] json;
  private final long maxBytes;
  private final boolean retainsValues;
  private IntSupplier errorCount = () -> 0;
  private int previousErrorCount;
  private long retainedBytes;
  private @Nullable Block cachedBlock;
  private JsonNode cachedValues = JSON.missingNode();

  /** {@code retainsValues} is whether the schema may retain every value, as uniqueItems does. */
  public LazyJsonTree(byte[] json, long maxBytes, boolean retainsValues) {
    this.json = json;
    this.maxBytes = maxBytes;
    this.retainsValues = retainsValues;
  }

  /**
   * Counts the validator's errors against the limit, since each error retains the invalid value.
   */
  void setErrorCountSupplier(IntSupplier errorCountSupplier) {
    errorCount = errorCountSupplier;
  }

  /**
   * Returns the root node, which is a missing node for empty text. Throws JacksonException if other
   * text is not exactly one JSON value.
   */
  public JsonNode readRoot() {
    if (json.length > BLOCK_BYTES) {
      try (JsonParser parser = JSON.createParser(json)) {
        JsonToken firstToken = parser.nextToken();
        // Text that is not UTF-8 has no byte offsets.
        if (firstToken != null && firstToken.isStructStart() && getOffset(parser) >= 0) {
          JsonNode root = indexContainer(parser);
          if (parser.nextToken() != null) {
            throw new StreamReadException(parser, "Text follows the root value");
          }
          return root;
        }
        checkMemoryLimit(
            (long) json.length
                * (firstToken != null && firstToken.isStructStart()
                    ? MAX_HEAP_BYTES_PER_JSON_BYTE
                    : 4));
      }
    }
    return JSON.readTree(json);
  }

  private JsonNode indexContainer(JsonParser parser) {
    return parser.isExpectedStartArrayToken() ? indexArray(parser) : indexObject(parser);
  }

  private JsonNode indexArray(JsonParser parser) {
    var blocksByFirstIndex = new TreeMap<Integer, Block>();
    Block currentBlock = null;
    int size = 0;
    for (parser.nextToken(); parser.currentToken() != JsonToken.END_ARRAY; size++) {
      Block element = indexValue(parser);
      if (currentBlock != null && element.end - currentBlock.start <= BLOCK_BYTES) {
        currentBlock.end = element.end;
      } else {
        currentBlock = element;
        blocksByFirstIndex.put(size, element);
      }
    }
    int elementCount = size;
    return new ArrayNode(
        JSON.getNodeFactory(),
        new AbstractList<>() {
          @Override
          public JsonNode get(int index) {
            var entry = requireNonNull(blocksByFirstIndex.floorEntry(index));
            return loadValue(entry.getValue(), index - entry.getKey());
          }

          @Override
          public int size() {
            return elementCount;
          }
        });
  }

  private JsonNode indexObject(JsonParser parser) {
    var blocksByName = new LinkedHashMap<String, Block>();
    for (parser.nextToken(); parser.currentToken() != JsonToken.END_OBJECT; ) {
      String name = parser.currentName();
      parser.nextToken();
      retainedBytes += PROPERTY_BYTES + name.length();
      checkMemoryLimit(0);
      blocksByName.put(name, indexValue(parser));
    }
    return new ObjectNode(JSON.getNodeFactory(), new LazyProperties(blocksByName));
  }

  /** Reads the current value, and leaves {@code parser} at the token that follows it. */
  private Block indexValue(JsonParser parser) {
    var block = new Block(getOffset(parser));
    long retainedBefore = retainedBytes;
    JsonNode container = parser.currentToken().isStructStart() ? indexContainer(parser) : null;
    parser.nextToken();
    block.end = getOffset(parser);
    while (json[block.end - 1] == ',' || (json[block.end - 1] >= 0 && json[block.end - 1] <= ' ')) {
      block.end--;
    }
    if (block.end - block.start > BLOCK_BYTES) {
      block.container = container;
    } else {
      retainedBytes = retainedBefore;
    }
    return block;
  }

  private JsonNode loadValue(Block block, int index) {
    if (block.container != null) {
      return block.container;
    }
    if (!block.equals(cachedBlock)) {
      int currentErrorCount = errorCount.getAsInt();
      if (cachedBlock != null
          && !cachedBlock.countedAsRetained
          && (retainsValues || currentErrorCount > previousErrorCount)) {
        cachedBlock.countedAsRetained = true;
        retainedBytes += estimateTreeBytes(cachedValues);
      }
      previousErrorCount = currentErrorCount;
      cachedValues = JSON.missingNode();
      checkMemoryLimit((long) currentErrorCount * ERROR_BYTES);
      cachedValues = parseBlock(block);
      cachedBlock = block;
    }
    return cachedValues.get(index);
  }

  /** Returns an array of the block's values. */
  private JsonNode parseBlock(Block block) {
    int length = block.end - block.start;
    if (length > BLOCK_BYTES && json[block.start] == '"') {
      // Decode a long string directly if it has no escapes, because the parser's buffers would take
      // several times its size.
      if (IntStream.range(block.start, block.end).noneMatch(offset -> json[offset] == '\\')) {
        return JSON.createArrayNode().add(new String(json, block.start + 1, length - 2, UTF_8));
      }
      checkMemoryLimit(4L * length);
      return JSON.createArrayNode().add(JSON.readTree(json, block.start, length));
    }
    return JSON.readTree(
        ByteBuffer.allocate(length + 2)
            .put((byte) '[')
            .put(json, block.start, length)
            .put((byte) ']')
            .array());
  }

  private static long estimateTreeBytes(JsonNode node) {
    if (!node.isContainer()) {
      return node instanceof StringNode text ? 64 + text.stringValue().length() : 48;
    }
    long bytes = 160;
    for (JsonNode child : node) {
      bytes += estimateTreeBytes(child);
    }
    return bytes;
  }

  private void checkMemoryLimit(long additionalBytes) {
    if (retainedBytes + additionalBytes > maxBytes) {
      throw new MemoryLimitException();
    }
  }

  private static int getOffset(JsonParser parser) {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  private final class LazyProperties extends AbstractMap<String, JsonNode> {
    private final Map<String, Block> blocksByName;

    LazyProperties(Map<String, Block> blocksByName) {
      this.blocksByName = blocksByName;
    }

    @Override
    public @Nullable JsonNode get(Object name) {
      Block block = blocksByName.get(name);
      return block == null ? null : loadValue(block, 0);
    }

    @Override
    public Set<String> keySet() {
      return blocksByName.keySet();
    }

    @Override
    public Set<Entry<String, JsonNode>> entrySet() {
      return new AbstractSet<>() {
        @Override
        public Iterator<Entry<String, JsonNode>> iterator() {
          return blocksByName.entrySet().stream()
              .map(property -> Map.entry(property.getKey(), loadValue(property.getValue(), 0)))
              .iterator();
        }

        @Override
        public int size() {
          return blocksByName.size();
        }
      };
    }
  }
}
