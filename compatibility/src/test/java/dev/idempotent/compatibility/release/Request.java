package dev.idempotent.compatibility.release;

import java.util.HashMap;
import java.util.Map;

/** A request that can be sent again, to any instance. */
record Request(String method, String path, Map<String, String> headers, String body) {
  static Request get(String path) {
    return new Request("GET", path, Map.of(), "");
  }

  static Request post(String path) {
    return new Request("POST", path, Map.of(), "");
  }

  static Request json(String path, String id) {
    String order =
        """
        {"id": "%s", "customer": "shop:50%% 商店", "amount": 10.50, "day": "2026-01-31",
         "speed": "EXPRESS", "gift": false, "lines": [{"product": 7, "quantity": 2, "weight": 0.5}],
         "tags": ["b", "a"], "notes": {"z": "last", "a": "first"}, "coupon": null}
        """;
    return post(path, "application/json", order.formatted(id));
  }

  static Request form(String path, String id) {
    return post(path, "application/x-www-form-urlencoded", "text=caf%C3%A9+au+lait&id=" + id);
  }

  static Request query(String path, String id) {
    return post(path + "?tag=b&tag=a%20c&id=" + id);
  }

  static Request upload(String path, String id) {
    String part = "Content-Disposition: form-data; name=\"file\"; filename=\"order.txt\"";
    return post(
        path,
        "multipart/form-data; boundary=edge",
        String.join("\r\n", "--edge", part, "", id, "--edge--", ""));
  }

  Request with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new Request(method, path, more, body);
  }

  private static Request post(String path, String type, String body) {
    return new Request("POST", path, Map.of("Content-Type", type), body);
  }
}
