package dev.belay;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks that the library's public API exposes no internal type and no non-final field. */
class PublicApiTest {
  private static final Pattern NON_API_PACKAGE =
      Pattern.compile("dev\\.belay\\.(server|cli|(\\w+\\.)?internal)(\\..*)?");

  private static final List<JavaClass> API_CLASSES =
      ArchitectureTest.CLASSES.stream()
          .filter(javaClass -> !isInternal(javaClass) && isAccessible(javaClass))
          .toList();

  @Test
  void publicSignaturesUseNoInternalType() {
    assertThat(streamPublicOrProtectedMembers())
        .isNotEmpty()
        .filteredOn(
            member -> member.getAllInvolvedRawTypes().stream().anyMatch(PublicApiTest::isInternal))
        .extracting(JavaMember::getFullName)
        .isEmpty();
  }

  @Test
  void classesHaveNoInternalSupertype() {
    assertThat(API_CLASSES)
        .filteredOn(javaClass -> streamSupertypes(javaClass).anyMatch(PublicApiTest::isInternal))
        .extracting(JavaClass::getName)
        .isEmpty();
  }

  @Test
  void fieldsAreFinal() {
    assertThat(API_CLASSES.stream().flatMap(javaClass -> javaClass.getFields().stream()))
        .filteredOn(field ->
            isPublicOrProtected(field) && !field.getModifiers().contains(JavaModifier.FINAL))
        .isEmpty();
  }

  private static Stream<JavaMember> streamPublicOrProtectedMembers() {
    return API_CLASSES.stream()
        .flatMap(javaClass -> javaClass.getMembers().stream())
        .filter(PublicApiTest::isPublicOrProtected);
  }

  /** Returns the direct supertypes and their type arguments. */
  private static Stream<JavaClass> streamSupertypes(JavaClass javaClass) {
    return Stream.concat(javaClass.getSuperclass().stream(), javaClass.getInterfaces().stream())
        .map(JavaType::getAllInvolvedRawTypes)
        .flatMap(Set::stream);
  }

  private static boolean isInternal(JavaClass javaClass) {
    return NON_API_PACKAGE.matcher(javaClass.getBaseComponentType().getPackageName()).matches();
  }

  private static boolean isAccessible(JavaClass javaClass) {
    return isPublicOrProtected(javaClass)
        && javaClass.getEnclosingClass().map(PublicApiTest::isAccessible).orElse(true);
  }

  private static boolean isPublicOrProtected(HasModifiers element) {
    return element.getModifiers().contains(JavaModifier.PUBLIC)
        || element.getModifiers().contains(JavaModifier.PROTECTED);
  }
}
