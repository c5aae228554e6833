package dev.countersign.system.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Chromium, headless and able to reach loopback alone. */
final class Chromium implements AutoCloseable {
  private final ChromeDriver driver;

  Chromium() {
    ChromeOptions options =
        new ChromeOptions()
            .addArguments(
                "--headless=new",
                "--disable-gpu",
                "--hide-scrollbars",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      // Chromium will not start as root with its sandbox on.
      options.addArguments("--no-sandbox");
    }
    onPath("chromium").ifPresent(browser -> options.setBinary(browser.toFile()));
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, Level.ALL.getName()));
    driver =
        onPath("chromedriver")
            .map(program -> installed(program, options))
            .orElseGet(() -> managed(options));
    desktop();
  }

  private static ChromeDriver installed(Path program, ChromeOptions options) {
    return new ChromeDriver(
        new ChromeDriverService.Builder()
            .usingDriverExecutable(program.toFile())
            .usingAnyFreePort()
            .build(),
        options);
  }

  /** Selenium Manager downloads a driver, and a browser if there is none, to ~/.cache/selenium. */
  private static ChromeDriver managed(ChromeOptions options) {
    System.setProperty("SE_AVOID_STATS", "true");
    try {
      return new ChromeDriver(options);
    } catch (WebDriverException e) {
      throw new IllegalStateException(
          "chromedriver is not on PATH, and Selenium Manager could not supply a browser that starts."
              + " Install Chromium and its driver: apt-get install chromium-driver",
          e);
    }
  }

  void desktop() {
    screen(1280, 860, false, "light");
  }

  void phone() {
    screen(390, 760, true, "light");
  }

  void screen(int width, int height, boolean mobile, String scheme) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", mobile));
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  void open(String url) {
    driver.get(url);
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  /** What can be seen of the first match, with its spaces made even. */
  String text(String selector) {
    return String.valueOf(
            driver.executeScript(
                "const it = document.querySelector(arguments[0]); return it?.checkVisibility() ? it.innerText : ''",
                selector))
        .replaceAll("[\\s\\u00a0]+", " ")
        .strip();
  }

  void awaitText(String selector, String expected) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInSameThread()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(text(selector)).contains(expected));
  }

  void press(CharSequence keys) {
    driver.switchTo().activeElement().sendKeys(keys);
  }

  boolean isOnFirstScreen(String selector) {
    return Boolean.TRUE.equals(
        driver.executeScript(
            "return document.querySelector(arguments[0]).getBoundingClientRect().bottom + scrollY <= innerHeight",
            selector));
  }

  boolean scrollsSideways() {
    return Boolean.TRUE.equals(
        driver.executeScript("return document.documentElement.scrollWidth > screen.width"));
  }

  /** Script errors and breaches of the content security policy. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("the server responded with a status of 4"))
        .filter(message -> !message.contains("the server responded with a status of 503"))
        .toList();
  }

  /** Takes pictures at desktop and at phone width, where nothing may stick out sideways. */
  void photographEverywhere(String name) throws IOException {
    desktop();
    photograph(name);
    screen(390, 1700, true, "dark");
    assertThat(scrollsSideways()).as(name + " on a phone").isFalse();
    photograph(name + "-phone");
    desktop();
  }

  /** Leaves a picture of the screen in target/screenshots. */
  void photograph(String name) throws IOException {
    Path folder = Files.createDirectories(Path.of("target", "screenshots"));
    Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static Optional<Path> onPath(String name) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
