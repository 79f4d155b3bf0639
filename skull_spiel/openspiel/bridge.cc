// OpenSpiel's Game, State and Observer over a table of compiled rules. It knows no game.
// native.py describes a game in JSON, and games/engine.py owns the layouts that are repeated here.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "open_spiel/abseil-cpp/absl/container/fixed_array.h"
#include "open_spiel/observer.h"
#include "open_spiel/spiel.h"

namespace open_spiel {
namespace {

using nlohmann::json;
using std::to_string;

constexpr int kMaxOptions = 1024;
constexpr int kMaxNews = 1024;
constexpr int kMovesBetweenSignalChecks = 1 << 14;
// Room for a short game, which saves growing the lists move by move.
constexpr int kInitialCapacity = 64;
// Room for a clone's next few moves, as most clones are made for one.
constexpr int kSpareCapacity = 8;
// Positions of up to this many 64-bit words need no allocation of their own.
constexpr int kInlinePosition = 32;

struct Options {
  int64_t count = 0;
  Action actions[kMaxOptions];
  double chances[kMaxOptions];
};

struct News {
  int64_t count = 0;
  int32_t entries[kMaxNews];
};

// The start of the engine record.
struct Engine {
  const void* tables;
  void (*start)(int64_t* position, const void* tables, News*);
  void (*legal_actions)(const int64_t* position, const void* tables, Options*);
  void (*chance_outcomes)(const int64_t* position, const void* tables, Options*);
  int64_t (*is_legal)(const int64_t* position, const void* tables, Action);
  void (*apply)(int64_t* position, const void* tables, Action, News*);
  void (*returns)(const int64_t* position, const void* tables, double* payoffs);
};

// What the bridge borrows from Python. Only `describe` enters the interpreter.
struct Host {
  int64_t (*write_words)(const Engine*, const int64_t* position, const int32_t* log,
                         int64_t log_size, int64_t player, int64_t perfect_recall, int32_t* words);
  int64_t (*write_tensor)(const Engine*, const int64_t* position, const int32_t* log,
                          int64_t log_size, int64_t player, int64_t perfect_recall, float* tensor,
                          int64_t size);
  int64_t (*resample)(const Engine*, const int32_t* log, int64_t log_size, int64_t player,
                      uint64_t seed, Action* actions);
  // Answers through skull_spiel_reply, and returns 0 if the answer is an error message.
  int (*describe)(const char* game, const int64_t* position, const int64_t* moves,
                  int64_t move_count, int as_json, std::string* answer);
  int (*holds_gil)();
  int (*check_signals)();
  void (*clear_error)();
} host;

// OpenSpiel's loops never look for Ctrl-C, and on a full game they would fill the memory.
void StopIfInterrupted() {
  thread_local int moves = 0;
  if (++moves < kMovesBetweenSignalChecks) return;
  moves = 0;
  if (host.holds_gil() && host.check_signals() != 0) {
    host.clear_error();
    SpielFatalError("Interrupted");
  }
}

std::vector<int64_t> CopyAligned(const json& block) {
  const size_t size = block["size"];
  std::vector<int64_t> copy(size / sizeof(int64_t) + 1);
  std::copy_n(reinterpret_cast<const char*>(block["address"].get<uintptr_t>()), size,
              reinterpret_cast<char*>(copy.data()));
  return copy;
}

// The named pieces of the information-state tensor or of the observation tensor.
struct Layout {
  explicit Layout(const json& layout)
      : pieces(layout["pieces"]), shape(layout["shape"].get<std::vector<int>>()) {}
  std::vector<std::pair<std::string, std::vector<int>>> pieces;
  std::vector<int> shape;
};

class BridgeGame : public Game {
 public:
  explicit BridgeGame(const json& spec)
      : Game(GameTypeFromString(spec["type"]), ReadParameters(spec["parameters"])),
        position_size(spec["position_size"]),
        words(spec["words"]),
        action_names(spec["action_names"]),
        chance_names(spec["chance_names"]),
        deal_names(spec["deal_names"]),
        information_state(spec["information_state"]),
        observation(spec["observation"]),
        players_(spec["players"]),
        deal_length_(spec["deal_length"]),
        max_decisions_(spec["max_decisions"]),
        max_chance_nodes_(spec["max_chance_nodes"]),
        min_return_(spec["min_return"]),
        max_return_(spec["max_return"]),
        engine_(CopyAligned(spec["engine"])),
        tables_(CopyAligned(spec["tables"])) {
    // With its own copies, a game outlives anything in Python.
    reinterpret_cast<Engine*>(engine_.data())->tables = tables_.data();
  }

  int NumDistinctActions() const override { return action_names.size(); }
  int MaxChanceOutcomes() const override { return std::max(chance_names.size(), deal_names.size()); }
  int NumPlayers() const override { return players_; }
  double MinUtility() const override { return min_return_; }
  double MaxUtility() const override { return max_return_; }
  absl::optional<double> UtilitySum() const override { return 0; }
  int MaxGameLength() const override { return max_decisions_; }
  int MaxChanceNodesInHistory() const override { return max_chance_nodes_; }
  std::vector<int> InformationStateTensorShape() const override { return information_state.shape; }
  std::vector<int> ObservationTensorShape() const override { return observation.shape; }

  std::string ActionToString(Player player, Action action) const override {
    return ActionName(player, action, /*move_number=*/0);
  }

  std::string ActionName(Player player, Action action, int move_number) const {
    if (player != kChancePlayerId) CheckPlayer(player);
    const auto& names = NamesFor(player, move_number);
    if (action < 0 || action >= std::ssize(names)) {
      SpielFatalError("No action has the id " + to_string(action));
    }
    return names[action];
  }

  std::unique_ptr<State> NewInitialState() const override;

  // Reads back what `to_dict` and `to_json` write.
  std::unique_ptr<State> NewInitialState(const json& facts) const override {
    if (!facts.contains("history")) SpielFatalError("A state's dictionary needs its 'history'");
    auto state = NewInitialState();
    for (const json& action : facts["history"]) state->ApplyAction(action.get<Action>());
    return state;
  }

  // Also reads the Python backend's "history=player:action,...", without touching its pickle.
  std::unique_ptr<State> DeserializeState(const std::string& text) const override {
    if (!text.starts_with("history=")) return Game::DeserializeState(text);
    const std::string line = text.substr(0, text.find('\n'));
    auto state = NewInitialState();
    for (size_t colon = line.find(':'); colon != line.npos; colon = line.find(':', colon + 1)) {
      state->ApplyAction(std::stol(line.substr(colon + 1, line.find(',', colon) - colon)));
    }
    return state;
  }

  std::shared_ptr<Observer> MakeObserver(absl::optional<IIGObservationType> type,
                                         const GameParameters& parameters) const override;

  void CheckPlayer(Player player) const {
    if (player >= 0 && player < players_) return;
    SpielFatalError("Bad player " + to_string(player) + ": need player >= 0 and player < " +
                    to_string(players_));
  }

  const std::vector<std::string>& NamesFor(Player player, int move_number) const {
    if (player != kChancePlayerId) return action_names;
    return move_number < deal_length_ ? deal_names : chance_names;
  }

  const Engine* engine() const { return reinterpret_cast<const Engine*>(engine_.data()); }

  const int position_size;
  const std::vector<std::string> words, action_names, chance_names, deal_names;
  const Layout information_state, observation;

 private:
  static GameParameters ReadParameters(const json& values) {
    GameParameters parameters;
    for (const auto& [name, value] : values.items()) {
      parameters[name] = value.is_boolean()  ? GameParameter(value.get<bool>())
                         : value.is_string() ? GameParameter(value.get<std::string>())
                                             : GameParameter(value.get<int>());
    }
    return parameters;
  }

  const int players_, deal_length_, max_decisions_, max_chance_nodes_;
  const double min_return_, max_return_;
  std::vector<int64_t> engine_, tables_;
};

struct JsonState : StateStruct {
  explicit JsonState(json facts) : facts(std::move(facts)) {}
  json to_json_base() const override { return facts; }
  json facts;
};

template <typename Item>
void CopyWithRoom(const std::vector<Item>& source, std::vector<Item>& target) {
  target.reserve(source.size() + kSpareCapacity);
  target = source;
}

class BridgeState : public State {
 public:
  explicit BridgeState(const BridgeGame& game)
      : State(game.shared_from_this()),
        bridge_(game),
        engine_(*game.engine()),
        position_(game.position_size, 0) {
    history_.reserve(kInitialCapacity);
    log_.reserve(2 * kInitialCapacity);
    News news;
    engine_.start(position_.data(), engine_.tables, &news);
    Remember(news);
  }

  BridgeState(const BridgeState& other)
      : State(other.game_),
        bridge_(other.bridge_),
        engine_(other.engine_),
        position_(other.position_) {
    CopyWithRoom(other.history_, history_);
    CopyWithRoom(other.log_, log_);
    move_number_ = other.move_number_;
  }

  std::unique_ptr<State> Clone() const override { return std::make_unique<BridgeState>(*this); }
  Player CurrentPlayer() const final { return position_[0]; }
  bool IsTerminal() const final { return CurrentPlayer() == kTerminalPlayerId; }
  bool IsChanceNode() const final { return CurrentPlayer() == kChancePlayerId; }

  std::vector<Action> LegalActions() const final {
    if (IsTerminal()) return {};
    Options options;
    const auto rule = IsChanceNode() ? engine_.chance_outcomes : engine_.legal_actions;
    rule(position_.data(), engine_.tables, &options);
    return {options.actions, options.actions + options.count};
  }

  std::vector<Action> LegalActions(Player player) const override {
    if (player == CurrentPlayer()) return LegalActions();
    if (player != kChancePlayerId) bridge_.CheckPlayer(player);
    return {};
  }

  ActionsAndProbs ChanceOutcomes() const override {
    if (!IsChanceNode()) SpielFatalError("Only a chance node has chance outcomes");
    Options options;
    engine_.chance_outcomes(position_.data(), engine_.tables, &options);
    ActionsAndProbs outcomes(options.count);
    for (int index = 0; index < options.count; ++index) {
      outcomes[index] = {options.actions[index], options.chances[index]};
    }
    return outcomes;
  }

  // The rules check nothing, so this does.
  void ApplyAction(Action action) final {
    StopIfInterrupted();
    const Player player = CurrentPlayer();
    const int64_t ids = bridge_.NamesFor(player, move_number_).size();
    if (IsTerminal() || action < 0 || action >= ids ||
        !engine_.is_legal(position_.data(), engine_.tables, action)) {
      Refuse(action);
    }
    News news;
    engine_.apply(position_.data(), engine_.tables, action, &news);
    Remember(news);
    history_.push_back({player, action});
    ++move_number_;
  }

  void ApplyActionWithLegalityCheck(Action action) override { ApplyAction(action); }

  std::vector<double> Returns() const override {
    std::vector<double> payoffs(num_players_);
    if (IsTerminal()) engine_.returns(position_.data(), engine_.tables, payoffs.data());
    return payoffs;
  }

  std::string ActionToString(Player player, Action action) const override {
    return bridge_.ActionName(player, action, move_number_);
  }

  std::string InformationStateString(Player player) const override { return Text(player, true); }
  std::string ObservationString(Player player) const override { return Text(player, false); }

  void InformationStateTensor(Player player, absl::Span<float> tensor) const override {
    SPIEL_CHECK_EQ(tensor.size(), bridge_.InformationStateTensorSize());
    WriteTensor(player, true, tensor);
  }

  void ObservationTensor(Player player, absl::Span<float> tensor) const override {
    SPIEL_CHECK_EQ(tensor.size(), bridge_.ObservationTensorSize());
    WriteTensor(player, false, tensor);
  }

  std::unique_ptr<State> ResampleFromInfostate(int player,
                                               std::function<double()> sampler) const override {
    bridge_.CheckPlayer(player);
    if (bridge_.GetType().information == GameType::Information::kPerfectInformation) return Clone();
    if (IsChanceNode()) SpielFatalError("Cannot resample at a chance node");
    const double draw = sampler();
    if (!(draw >= 0 && draw <= 1)) SpielFatalError("The sampler must give numbers from 0 to 1");
    absl::FixedArray<Action> actions(bridge_.MaxMoveNumber());
    const int64_t length = host.resample(&engine_, log_.data(), log_.size(), player,
                                         static_cast<uint64_t>(draw * 0x1p53), actions.data());
    auto state = std::make_unique<BridgeState>(bridge_);
    for (int step = 0; step < length; ++step) state->ApplyAction(actions[step]);
    return state;
  }

  std::string ToString() const override { return Describe(false); }

  std::unique_ptr<StateStruct> ToStruct() const override {
    return std::make_unique<JsonState>(json::parse(Describe(true)));
  }

 private:
  void Remember(const News& news) {
    for (int index = 0; index < news.count; ++index) log_.push_back(news.entries[index]);
  }

  [[noreturn]] void Refuse(Action action) const {
    const std::string start = "Illegal action " + to_string(action);
    if (IsTerminal()) SpielFatalError(start + ": the game is over");
    std::string legal;
    for (Action option : LegalActions()) {
      legal += (legal.empty() ? "" : ", ") + to_string(option) + " (" +
               ActionToString(CurrentPlayer(), option) + ")";
    }
    SpielFatalError(start + "; the legal actions are " + legal);
  }

  std::string Text(Player player, bool perfect_recall) const {
    bridge_.CheckPlayer(player);
    absl::FixedArray<int32_t, 2 * kMaxNews> words(log_.size() + kMaxNews);
    const int64_t count = host.write_words(&engine_, position_.data(), log_.data(), log_.size(),
                                           player, perfect_recall, words.data());
    std::string text = "p" + to_string(player);
    size_t end = text.size(), size = end;
    for (int index = 0; index < count; ++index) size += 1 + bridge_.words[words[index]].size();
    text.resize(size, ' ');
    for (int index = 0; index < count; ++index) {
      const std::string& word = bridge_.words[words[index]];
      end += 1 + word.copy(&text[end + 1], word.size());
    }
    return text;
  }

  void WriteTensor(Player player, bool perfect_recall, absl::Span<float> tensor) const {
    bridge_.CheckPlayer(player);
    std::fill(tensor.begin(), tensor.end(), 0.0f);
    if (!host.write_tensor(&engine_, position_.data(), log_.data(), log_.size(), player,
                           perfect_recall, tensor.data(), tensor.size())) {
      SpielFatalError("The game's tensor does not fit the sizes that it declares");
    }
  }

  std::string Describe(bool as_json) const {
    std::vector<int64_t> moves;
    for (const auto& [player, action] : history_) moves.insert(moves.end(), {player, action});
    // If Ctrl-C strikes before the callback can catch it, there is no reply.
    std::string answer;
    const bool succeeded = host.describe(bridge_.ToString().c_str(), position_.data(), moves.data(),
                                         history_.size(), as_json, &answer);
    if (answer.empty()) SpielFatalError("Interrupted");
    if (!succeeded) SpielFatalError(answer);
    return answer;
  }

  const BridgeGame& bridge_;
  const Engine& engine_;
  absl::FixedArray<int64_t, kInlinePosition> position_;
  std::vector<int32_t> log_;
};

class BridgeObserver : public Observer {
 public:
  BridgeObserver(Layout layout, bool perfect_recall)
      : Observer(/*has_string=*/true, /*has_tensor=*/true),
        layout_(std::move(layout)),
        perfect_recall_(perfect_recall) {}

  void WriteTensor(const State& state, int player, Allocator* allocator) const override {
    const std::vector<float> tensor =
        perfect_recall_ ? state.InformationStateTensor(player) : state.ObservationTensor(player);
    size_t offset = 0;
    for (const auto& [name, shape] : layout_.pieces) {
      absl::Span<float> piece = allocator->Get(name, {shape.begin(), shape.end()}).data();
      if (offset + piece.size() > tensor.size()) break;
      std::copy_n(tensor.begin() + offset, piece.size(), piece.begin());
      offset += piece.size();
    }
    if (offset != tensor.size()) SpielFatalError("This observer belongs to another game");
  }

  std::string StringFrom(const State& state, int player) const override {
    return perfect_recall_ ? state.InformationStateString(player) : state.ObservationString(player);
  }

 private:
  const Layout layout_;
  const bool perfect_recall_;
};

std::unique_ptr<State> BridgeGame::NewInitialState() const {
  return std::make_unique<BridgeState>(*this);
}

std::shared_ptr<Observer> BridgeGame::MakeObserver(absl::optional<IIGObservationType> type,
                                                   const GameParameters& parameters) const {
  if (!parameters.empty()) SpielFatalError("This game's observers take no parameters");
  const IIGObservationType wanted = type.value_or(kDefaultObsType);
  const bool has_secrets = GetType().information != GameType::Information::kPerfectInformation;
  if (!wanted.public_info) return nullptr;
  if (has_secrets && wanted.private_info != PrivateInfoType::kSinglePlayer) return nullptr;
  return std::make_shared<BridgeObserver>(wanted.perfect_recall ? information_state : observation,
                                          wanted.perfect_recall);
}

// The description waits here, not in a parameter, so that no game string can supply addresses.
thread_local std::string next_game;

std::shared_ptr<const Game> TakeNextGame(const GameParameters&) {
  if (next_game.empty()) SpielFatalError("This name is private to skull_spiel");
  return std::make_shared<BridgeGame>(json::parse(std::exchange(next_game, "")));
}

}  // namespace
}  // namespace open_spiel

extern "C" {

// Registers the one private name through which Python fetches games.
void skull_spiel_connect(const void* host, const char* game_type) {
  using namespace open_spiel;
  open_spiel::host = *static_cast<const Host*>(host);
  GameType type = GameTypeFromString(game_type);
  type.is_concrete = false;
  GameRegisterer::RegisterGame(type, TakeNextGame);
}

void skull_spiel_prepare(const char* description) { open_spiel::next_game = description; }

void skull_spiel_reply(std::string* answer, const char* text) { *answer = text; }

}
