package dev.belay.server.oidc;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.JSONObjectUtils;
import java.text.ParseException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OidcUserTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          groups                    | "groups": ["a", "b", null, {}]                       | [a, b]     | u1
          groups                    | "groups": "a b", "preferred_username": "name"        | [a b]      | name
          realm_access.roles        | "realm_access": {"roles": ["a"]}                     | [a]        | u1
          realm_access.roles        | "realm_access": "roles"                              | null       | u1
          https://example.com/roles | "https://example.com/roles": ["a"]                   | [a]        | u1
          hd                        | "hd": "example.com", "email": "a@b.test"             | [example.com] | a@b.test
          email                     | "email": "a@b.test", "email_verified": true          | [a@b.test] | a@b.test
          email                     | "email": "a@b.test", "email_verified": false         | null       | u1
          email                     | "email": "a@b.test"                                  | null       | a@b.test
          """)
  void groupsAndNameAreRead(
      String groupsClaim, String claims, String expectedGroups, String expectedName)
      throws ParseException {
    OidcUser user =
        OidcUser.parse(JSONObjectUtils.parse("{\"sub\": \"u1\", " + claims + "}"), groupsClaim);

    assertThat(String.valueOf(user.groups())).isEqualTo(expectedGroups);
    assertThat(user.name()).isEqualTo(expectedName);
  }
}
