// With eight slots, each VC has a nearly fixed share of the credits, so it needs only a short ring of latches and no
// credit counter. Overdue and urgent flits are matched first, then bulk flits in a round with two-bit keys and a round
// with fixed priorities. Most flops are behind clock gates. The price is throughput that is close to the limits, and
// half a cycle for the allocator. Larger buffers need flexible shares, wider keys and a third round.
module mesh_router #(
  parameter int SLOTS = 8,
  parameter int DEPTH = 4
) (
  input  logic        clk,
  input  logic        rst,
  input  logic [2:0]  here_x,
  input  logic [2:0]  here_y,
  input  logic [4:0]  in_valid,
  input  logic [9:0]  in_vc,
  input  logic [14:0] in_x,
  input  logic [14:0] in_y,
  input  logic [14:0] in_len,
  output logic [4:0]  in_credit,
  output logic [9:0]  in_credit_vc,
  output logic [19:0] buf_waddr,
  output logic [19:0] buf_raddr,
  output logic [4:0]  out_valid,
  output logic [9:0]  out_vc,
  output logic [14:0] out_from,
  input  logic [4:0]  out_credit,
  input  logic [9:0]  out_credit_vc
);
  localparam bit SMALL = SLOTS <= 8;
  localparam int KEY   = SMALL ? 2 : 6;

  // Fixed priorities, from a numerical search. Digit 5 * output + input is that input's rank, and the highest wins.
  localparam logic [99:0] EXPRESS_RANKS = 100'h01234_01234_01234_01234_01234;
  localparam logic [99:0] FIRST_RANKS   = SMALL ? 100'h02413_30412_21034_14203_34210
                                                : 100'h03124_40132_32014_41203_14230;
  localparam logic [99:0] SECOND_RANKS  = SMALL ? 100'h04213_30142_32014_41203_42130
                                                : 100'h04231_10243_32014_34102_34120;
  // Digit 4 * input + bulk route is the rank of that route at its input.
  localparam logic [79:0] ROUTE_RANKS   = SMALL ? 80'h0123_3102_0132_1032_1032 : 80'h1203_3102_0123_2301_0321;

  // The small buffers hand out their credits in the first eight cycles, in which no flit leaves.
  logic [3:0] time_q;
  logic       running_q;
  wire        running_d = !rst && (running_q || &time_q[2:0]);

  always_ff @(posedge clk) begin
    time_q    <= rst ? 4'd0 : time_q + 4'd1;
    running_q <= running_d;
  end

  wire [4:0]  escape_open, escape_credit, urgent_open, urgent_credit;  // a bit for each output
  wire [39:0] room;  // bit 8 * output + n: its VC 1 can take a packet of n + 1 flits

  // For each input, a bit for each output.
  wire [4:0] claim [0:4], urgent_ask [0:4], express_ask [0:4], first_ask [0:4], second_ask [0:4], third_ask [0:4];
  wire [4:0] express_win [0:4], first_win [0:4], second_win [0:4], third_win [0:4], match [0:4];

  wire [4:0] claimed     = claim[0] | claim[1] | claim[2] | claim[3] | claim[4];
  wire [4:0] first_free  = ~(claimed | urgent_ask[0] | urgent_ask[1] | urgent_ask[2] | urgent_ask[3] | urgent_ask[4]);
  wire [4:0] second_free = first_free & ~(first_ask[0] | first_ask[1] | first_ask[2] | first_ask[3] | first_ask[4]);
  wire [4:0] third_free  = second_free & ~(second_ask[0] | second_ask[1] | second_ask[2] | second_ask[3]
                                           | second_ask[4]);

  wire [5*KEY-1:0] keys;
  wire [4:0]       to_adaptive, to_urgent, finishes;  // a bit for each input

  for (genvar i = 0; i < 5; i++) begin : inputs
    mesh_router_input #(.SLOTS(SLOTS), .PORT(i), .KEY(KEY), .RANKS(ROUTE_RANKS[16*i +: 16])) port (
      .clk, .rst, .here_x, .here_y, .now(time_q), .running(running_q || !SMALL),
      .arrives(in_valid[i]), .vc(in_vc[2*i +: 2]), .x(in_x[3*i +: 3]), .y(in_y[3*i +: 3]), .len(in_len[3*i +: 3]),
      .credit(in_credit[i]), .credit_vc(in_credit_vc[2*i +: 2]),
      .waddr(buf_waddr[4*i +: 4]), .raddr(buf_raddr[4*i +: 4]),
      .escape_open, .escape_credit, .urgent_open, .urgent_credit, .room,
      .claim(claim[i]), .claimed, .urgent_ask(urgent_ask[i]),
      .first_free, .second_free, .third_free, .key(keys[KEY*i +: KEY]),
      .express_ask(express_ask[i]), .first_ask(first_ask[i]), .second_ask(second_ask[i]), .third_ask(third_ask[i]),
      .express_won(|express_win[i]), .first_won(|first_win[i]), .second_won(|second_win[i]), .third_won(|third_win[i]),
      .match(match[i]), .to_adaptive(to_adaptive[i]), .to_urgent(to_urgent[i]), .finishes(finishes[i])
    );

    assign match[i] = express_win[i] | first_win[i] | second_win[i] | third_win[i];
  end

  for (genvar o = 0; o < 5; o++) begin : outputs
    wire [4:0] express_asks, first_asks, second_asks, third_asks, express, first, second, third;

    for (genvar i = 0; i < 5; i++) begin : transpose
      assign express_asks[i]   = express_ask[i][o];
      assign first_asks[i]     = first_ask[i][o];
      assign second_asks[i]    = second_ask[i][o];
      assign third_asks[i]     = third_ask[i][o];
      assign express_win[i][o] = express[i];
      assign first_win[i][o]   = first[i];
      assign second_win[i][o]  = second[i];
      assign third_win[i][o]   = third[i];
    end

    mesh_router_arbiter #(5, 1, EXPRESS_RANKS[20*o +: 20]) express_round (express_asks, 5'd0, express);
    mesh_router_arbiter #(5, KEY, FIRST_RANKS[20*o +: 20]) first_round (first_asks, keys, first);
    mesh_router_arbiter #(5, 1, SECOND_RANKS[20*o +: 20]) second_round (second_asks, 5'd0, second);
    mesh_router_arbiter #(5, 1, FIRST_RANKS[20*o +: 20]) third_round (third_asks, 5'd0, third);

    wire [4:0] from = express | first | second | third;
    wire [2:0] uses = {|(express & to_urgent), |(from & to_adaptive), out_valid[o] && out_vc[2*o +: 2] == 2'd0};
    wire [2:0] ends = {3{|(from & finishes)}};
    wire [2:0] has_credit, opens;

    assign out_valid[o]       = |{express_asks, first_asks, second_asks, third_asks};
    assign out_from[3*o +: 3] = {from[4], from[3] || from[2], from[3] || from[1]};
    assign out_vc[2*o +: 2]   = uses[2:1];

    for (genvar v = 0; v < 3; v++) begin : channels
      wire       returns = out_credit[o] && out_credit_vc[2*o +: 2] == v;
      wire [7:0] takes;

      mesh_router_credits #(.DEPTH(DEPTH)) credits (
        .clk, .rst, .uses(uses[v]), .returns, .finishes(ends[v]), .has_credit(has_credit[v]), .takes
      );

      assign opens[v] = takes[0];
      if (v == 1) assign room[8*o +: 8] = takes;
    end

    assign escape_credit[o] = has_credit[0];
    assign urgent_credit[o] = has_credit[2];
    assign escape_open[o]   = opens[0];
    assign urgent_open[o]   = opens[2];
  end
endmodule

// Grants the request with the highest key, and of equal keys the one with the highest rank.
module mesh_router_arbiter #(
  parameter int             N     = 5,
  parameter int             KEY   = 1,
  parameter logic [4*N-1:0] RANKS = '0
) (
  input  logic [N-1:0]     asks,
  input  logic [N*KEY-1:0] keys,
  output logic [N-1:0]     wins
);
  for (genvar i = 0; i < N; i++) begin : requests
    wire [N-1:0] stronger;

    for (genvar j = 0; j < N; j++) begin : rivals
      if (j == i) assign stronger[j] = 1'b0;
      else if (RANKS[4*j +: 4] > RANKS[4*i +: 4]) assign stronger[j] = !(keys[KEY*i +: KEY] > keys[KEY*j +: KEY]);
      else assign stronger[j] = keys[KEY*j +: KEY] > keys[KEY*i +: KEY];
    end

    assign wins[i] = asks[i] && !(|(asks & stronger));
  end
endmodule

// The credits and the ownership of one VC of one output.
module mesh_router_credits #(
  parameter int DEPTH = 4
) (
  input  logic       clk,
  input  logic       rst,
  input  logic       uses,
  input  logic       returns,
  input  logic       finishes,
  output logic       has_credit,
  output logic [7:0] takes      // bit n: it has no owner, and more than n credits
);
  logic owned_q;

  logic [2:0] count_q;
  wire        count_clk;

  // The top bit of a count of at most 4 is set only when the others are clear.
  wire [2:0] step = {count_q[1] == returns && count_q[0] == returns, count_q[0] == returns, 1'b1};
  wire [2:0] next = DEPTH == 4 ? {returns && &count_q[1:0], count_q[1:0] ^ step[1:0]} : count_q ^ step;

  mesh_router_gate gate (.clk, .enable(rst || uses != returns), .gated(count_clk));

  always_ff @(posedge count_clk) count_q <= rst ? 3'(DEPTH) : next;
  always_ff @(posedge clk) owned_q <= !rst && (uses ? !finishes : owned_q);

  assign has_credit = count_q != 3'd0;
  for (genvar n = 0; n < 8; n++) begin : levels
    assign takes[n] = n < DEPTH && !owned_q && count_q > 3'(n);
  end
endmodule

// One input: its three VCs, and the route that it asks for in each round.
module mesh_router_input #(
  parameter int          SLOTS = 8,
  parameter int          PORT  = 0,
  parameter int          KEY   = 2,
  parameter logic [15:0] RANKS = '0
) (
  input  logic           clk,
  input  logic           rst,
  input  logic [2:0]     here_x, here_y,
  input  logic [3:0]     now,
  input  logic           running,
  input  logic           arrives,
  input  logic [1:0]     vc,
  input  logic [2:0]     x, y, len,
  output logic           credit,
  output logic [1:0]     credit_vc,
  output logic [3:0]     waddr, raddr,
  input  logic [4:0]     escape_open, escape_credit, urgent_open, urgent_credit,
  input  logic [39:0]    room,
  output logic [4:0]     claim, urgent_ask,
  input  logic [4:0]     claimed, first_free, second_free, third_free,
  output logic [KEY-1:0] key,
  output logic [4:0]     express_ask, first_ask, second_ask, third_ask,
  input  logic           express_won, first_won, second_won, third_won,
  input  logic [4:0]     match,
  output logic           to_adaptive, to_urgent, finishes
);
  localparam bit SMALL = SLOTS <= 8;

  // A bit or a field for each VC.
  wire [2:0] push = {arrives && vc[1], arrives && vc[0], arrives && vc == 2'd0};
  wire [2:0] pop, any, several, full, wraps, body, last, adapts, lost, overdue;
  wire [3:0] slot [0:2];
  wire [4:0] main [0:2], turn [0:2], ready [0:2];

  // No packet heads back to where it came from.
  wire west  = PORT == 0 || PORT != 1 && x < here_x;
  wire south = PORT == 2 || PORT != 3 && y < here_y;

  for (genvar v = 0; v < 3; v++) begin : channels
    wire [4:0] opens      = v == 2 ? urgent_open : escape_open;
    wire [4:0] has_credit = v == 2 ? urgent_credit : escape_credit;

    mesh_router_channel #(.SLOTS(SLOTS), .PORT(PORT), .VC(v)) channel (
      .clk, .rst, .tick(&now), .push(push[v]), .pop(pop[v]), .waddr, .slot(slot[v]),
      .any(any[v]), .several(several[v]), .full(full[v]), .wraps(wraps[v]),
      .header({x != here_x, west, y != here_y, south, len}),
      .opens, .has_credit, .room,
      .running, .to_adaptive,
      .claimed, .match, .main(main[v]), .turn(turn[v]), .adapts(adapts[v]),
      .body(body[v]), .last(last[v]), .ready(ready[v]), .lost(lost[v]), .overdue(overdue[v])
    );
  end

  // The express round is for overdue flits, which reserve their outputs, and for urgent ones.
  wire [2:0] late    = overdue & {|ready[2], |ready[1], |ready[0]};
  wire [2:0] express = {late[2] || late[1:0] == 2'd0, late[1] && !late[0] && !late[2], late[0] && !late[2]};

  assign claim       = {5{overdue[0]}} & ready[0] | {5{overdue[1]}} & ready[1] | {5{overdue[2]}} & ready[2];
  assign urgent_ask  = ready[2] & {5{overdue[2] || late[1:0] == 2'd0}};
  assign express_ask = {5{express[0]}} & ready[0] | {5{express[1]}} & ready[1]
                       | urgent_ask & (~claimed | {5{overdue[2]}});

  // The four bulk routes, from bit 0: VC 0 straight on, VC 0 turning early, and the same two for VC 1.
  wire [19:0] routes = {turn[1], main[1], turn[0], main[0]};
  wire [3:0]  first_open, second_open, third_open, first_pick, second_pick, third_pick, preferred;

  for (genvar r = 0; r < 4; r++) begin : choices
    assign first_open[r]  = |(routes[5*r +: 5] & first_free);
    assign second_open[r] = |(routes[5*r +: 5] & second_free);
    assign third_open[r]  = !SMALL && |(routes[5*r +: 5] & third_free);
  end

  mesh_router_arbiter #(4, 1, RANKS) first_choice (first_open, preferred, first_pick);
  mesh_router_arbiter #(4, 1, RANKS) second_choice (second_open, 4'd0, second_pick);
  mesh_router_arbiter #(4, 1, RANKS) third_choice (third_open, 4'd0, third_pick);

  function automatic logic [4:0] select(input logic [3:0] pick, input logic [19:0] all);
    return {5{pick[0]}} & all[4:0] | {5{pick[1]}} & all[9:5] | {5{pick[2]}} & all[14:10] | {5{pick[3]}} & all[19:15];
  endfunction

  assign first_ask  = select(first_pick, routes) & {5{!express_won}};
  assign second_ask = select(second_pick, routes) & {5{!express_won && !first_won}};
  assign third_ask  = select(third_pick, routes) & {5{!express_won && !first_won && !second_won}};

  wire [3:0] taken = {1'b0, express[1], 1'b0, express[0]} & {4{express_won}} | first_pick & {4{first_won}}
                     | second_pick & {4{second_won}} | third_pick & {4{third_won}};

  assign pop         = {express_won && express[2], |taken[3:2], |taken[1:0]};
  assign to_urgent   = express[2];
  assign to_adaptive = |(taken & {1'b1, adapts[1], 1'b1, adapts[0]});
  assign finishes    = |(pop & last);

  // The keys of the first round. They favour a flit that has no other choice, or has waited with others behind it.
  logic [1:0] recent_q;  // whether a flit left at each of the last two edges

  always_ff @(posedge clk) recent_q <= {recent_q[0], |pop};

  wire [4:0] reach      = main[0] | turn[0] | main[1] | turn[1];
  wire       has_choice = |(reach & {|reach[3:0], |reach[2:0], |reach[1:0], reach[0], 1'b0});
  wire       idle       = recent_q == 2'b00;
  wire       picks_vc1  = |first_pick[3:2];
  wire       queued     = picks_vc1 ? several[1] : several[0];
  wire       has_lost   = picks_vc1 ? lost[1] : lost[0];

  if (SMALL) begin : small_keys
    assign key       = {!picks_vc1 && !has_choice || queued && idle, has_lost && queued};
    assign preferred = {{2{!(full[0] && several[1])}}, {2{!full[0]}}};
  end else begin : large_keys
    logic [8:0] served_q;  // a moving average of the flits that leave

    always_ff @(posedge clk) served_q <= rst ? 9'd0 : served_q - 9'(served_q[8:5]) + (|pop ? 9'd8 : 9'd0);

    wire pressing = queued && PORT == 4 || !first_pick[1] && !first_pick[3] && !(&any[1:0]);
    wire waiting  = has_lost && idle || picks_vc1 && !body[1];

    assign key       = {1'b0, pressing, waiting, 3'b000} + 6'd16 - 6'(served_q[8:4]);
    assign preferred = {1'b1, last[1] || body[1] || adapts[1], 1'b1, last[0] || body[0] || adapts[0]};
  end

  // The heat rises with urgent traffic, and falls with time.
  logic [1:0] heat_q;

  wire warms = pop[2] && (SMALL || !body[2]);
  wire cools = &now[1:0] && (SMALL || now[2]);

  wire heat_clk;

  mesh_router_gate heat_gate (.clk, .enable(rst || warms || cools), .gated(heat_clk));

  always_ff @(posedge heat_clk) begin
    heat_q <= rst ? 2'd0 : warms ? {|heat_q, heat_q[1] || !heat_q[0]} : {&heat_q, heat_q[1] && !heat_q[0]};
  end

  if (SMALL) begin : fixed_shares
    // VCs 0, 1 and 2 have four, two and two credits, and each gets back the one that it frees.
    // VC 1 lends one to VC 2 while the heat is high. That changes only at every second flit of VC 1, and at
    // every third of VC 2, so that a short burst seldom moves it.
    logic lent_q;

    wire lends   = !lent_q && wraps[1] && heat_q >= 2'd3;
    wire recalls = lent_q && wraps[2] && heat_q == 2'd0;

    always_ff @(posedge clk) lent_q <= !rst && (lent_q ? !(pop[2] && recalls) : pop[1] && lends);

    assign credit    = !running || |pop;
    assign credit_vc = !running ? {now[2:1] == 2'd0, now[2:1] == 2'd1}
                     : {pop[2] && !recalls || pop[1] && lends, pop[1] && !lends || pop[2] && recalls};
  end else begin : flexible_shares
    wire [4:0] stored [0:2], granted [0:2], held [0:2];

    for (genvar v = 0; v < 3; v++) begin : counts
      logic [3:0] stored_q, granted_q;

      always_ff @(posedge clk) begin
        stored_q  <= rst ? 4'd0 : stored_q + 4'(push[v]) - 4'(pop[v]);
        granted_q <= rst ? 4'd0 : granted_q + 4'(credit && credit_vc == v) - 4'(push[v]);
      end

      assign stored[v]  = 5'(stored_q);
      assign granted[v] = 5'(granted_q);
      assign held[v]    = stored[v] + granted[v] - 5'(pop[v]);
    end

    wire for_urgent   = held[0] != 5'd0
                        && (held[2] < (heat_q[1] ? 5'd5 : 5'd2) || granted[2] == 5'd0 && held[2] < 5'd8);
    wire for_adaptive = held[0] != 5'd0 && held[1] < 5'd4
                        && (held[0] >= 5'd6 || held[0] + stored[0] > held[1] + stored[1] + 5'd5);

    assign credit    = held[0] + held[1] + held[2] < 5'(SLOTS) && (for_urgent || for_adaptive || held[0] < 5'd6);
    assign credit_vc = {for_urgent, for_adaptive && !for_urgent};
  end

  // A flit is stored in the highest free slot. Slot 0 is the last resort, so it needs no flag.
  logic [SLOTS-1:1] used_q;
  wire  [SLOTS-1:0] vacant;
  wire  [SLOTS-1:1] freed;

  assign vacant[0] = &used_q;
  for (genvar n = 1; n < SLOTS; n++) begin : slots
    assign vacant[n] = !used_q[n] && ~used_q >> n == '0;
    assign freed[n]  = |pop && raddr == n;
  end

  wire [15:0] chosen = 16'(vacant);

  assign waddr = {|(chosen & 16'hff00), |(chosen & 16'hf0f0), |(chosen & 16'hcccc), |(chosen & 16'haaaa)};
  assign raddr = ({4{pop[0]}} & slot[0] | {4{pop[1]}} & slot[1] | {4{pop[2]}} & slot[2]) & {!SMALL, 3'b111};

  always_ff @(posedge clk) used_q <= rst ? '0 : used_q & ~freed | vacant[SLOTS-1:1] & {SLOTS-1{arrives}};
endmodule

// One VC of one input: its packets' headers, and where its oldest flit can go now.
module mesh_router_channel #(
  parameter int SLOTS = 8,
  parameter int PORT  = 0,
  parameter int VC    = 0
) (
  input  logic        clk,
  input  logic        rst,
  input  logic        tick,
  input  logic        running,
  input  logic        push, pop,
  input  logic [3:0]  waddr,
  output logic [3:0]  slot,        // where its oldest flit is
  output logic        any, several, full,
  output logic        wraps,       // high for one flit in every ENTRIES
  input  logic [6:0]  header,      // {x differs, west, y differs, south, length - 1}
  input  logic [4:0]  opens,       // the outputs at which a head can leave on VC 0, or on VC 2 if it is urgent
  input  logic [4:0]  has_credit,  // the same for other flits
  input  logic [39:0] room,
  input  logic [4:0]  claimed,
  input  logic [4:0]  match,
  input  logic        to_adaptive,
  output logic [4:0]  main,        // its XY output, or the output of its head
  output logic [4:0]  turn,        // its other minimal output
  output logic        adapts,      // it would leave `main` on VC 1
  output logic [4:0]  ready,       // `main`, unless the flit depends on the adaptive VC
  output logic        body, last, lost, overdue
);
  localparam bit SMALL = SLOTS <= 8;
  // Only VC 1 brings a packet from the north or south that has yet to move along x.
  localparam bit ONLY_Y = (PORT == 2 || PORT == 3) && VC != 1;
  localparam logic [4:0] OUTPUTS = ~(5'd1 << PORT) & (ONLY_Y ? 5'b11100 : 5'b11111);
  localparam int ENTRIES = !SMALL ? 8 : VC == 0 ? 4 : VC == 1 ? 2 : 3;
  // A packet on VC 1 has no more flits than that VC has slots.
  localparam logic [2:0] LENGTHS = SMALL && VC == 1 ? 3'b001 : 3'b111;

  function automatic logic [4:0] xy_output(input logic [3:0] way);
    logic along_x, west, south;
    along_x = way[3] && !ONLY_Y;
    west    = PORT == 0 || PORT != 1 && way[2];
    south   = PORT == 2 || PORT != 3 && way[0];
    return along_x ? {3'b000, west, !west} : {!way[1], way[1] && south, way[1] && !south, 2'b00};
  endfunction

  function automatic logic [4:0] other_output(input logic [3:0] way);
    logic south;
    south = PORT == 2 || PORT != 3 && way[0];
    return {1'b0, south, !south, 2'b00} & {5{way[3] && way[1] && VC != 2 && !ONLY_Y}};
  endfunction

  // An output is stored as its index among the four others.
  function automatic logic [1:0] pack(input logic [4:0] port);
    logic [3:0] others;
    for (int n = 0; n < 4; n++) others[n] = port[n < PORT ? n : n + 1];
    return {others[3] || others[2], others[3] || others[1]};
  endfunction

  function automatic logic [4:0] unpack(input logic [1:0] index);
    logic [3:0] others;
    logic [4:0] port;
    others = 4'd1 << (index | {ONLY_Y, 1'b0});
    port   = 5'd0;
    for (int n = 0; n < 4; n++) port[n < PORT ? n : n + 1] = others[n];
    return port;
  endfunction

  // The entries form a ring. Its pointers count 0, 1, 3, 2 if there are four entries, and else upwards.
  localparam int AT = $clog2(ENTRIES);

  function automatic logic [AT-1:0] after(input logic [2:0] at);
    return AT'(ENTRIES == 4 ? {1'b0, at[0], !at[1]} : ENTRIES == 3 ? {1'b0, at[0], at[1:0] == 2'd0} : at + 3'd1);
  endfunction

  logic [AT-1:0] write_q, read_q;
  wire           push_clk, pop_clk;

  mesh_router_gate push_gate (.clk, .enable(rst || push), .gated(push_clk));
  mesh_router_gate pop_gate (.clk, .enable(rst || pop), .gated(pop_clk));

  always_ff @(posedge push_clk) write_q <= rst ? '0 : after(3'(write_q));
  always_ff @(posedge pop_clk) read_q <= rst ? '0 : after(3'(read_q));
  always_ff @(posedge clk) any <= !rst && (push || (pop ? several : any));

  assign several = any && after(3'(read_q)) != write_q;
  assign full    = any && read_q == write_q;
  assign wraps   = read_q[AT-1];

  // A free entry is open in the second half of the cycle in which its flit arrives.
  wire [10:0] written = {waddr, VC == 2 ? {2'b00, pack(xy_output(header[6:3])), header[2:0]} : header};
  wire [10:0] entry [0:2**AT-1];
  wire        writes = push && !full;

  for (genvar n = 0; n < ENTRIES; n++) begin : entries
    logic [10:0] entry_l;
    wire         closed = clk || !(writes && write_q == n);

    always_latch if (!closed) entry_l = written;
    assign entry[n] = entry_l;
  end
  if (ENTRIES == 3) assign entry[3] = entry[2];

  wire [6:0] front;
  assign {slot, front} = entry[read_q];

  wire [2:0] len   = front[2:0] & LENGTHS;
  wire [4:0] xy    = VC == 2 ? unpack(front[4:3]) : xy_output(front[6:3]);
  wire [4:0] other = other_output(front[6:3]);

  // The packet that is leaving.
  logic [2:0] left_q;
  logic [1:0] port_q;
  logic       adaptive_q;
  wire  [2:0] left = left_q & LENGTHS;

  always_ff @(posedge pop_clk) begin
    left_q     <= rst ? 3'd0 : body ? left - 3'd1 & LENGTHS : len;
    port_q     <= VC == 2 && !body ? front[4:3] : VC == 2 ? port_q : pack(match);
    adaptive_q <= to_adaptive;
  end

  assign body = left != 3'd0;
  assign last = body ? left == 3'd1 : len == 3'd0;

  wire       waits  = any && running;
  wire [4:0] target = (body ? unpack(port_q) : xy) & OUTPUTS;
  wire [4:0] fits;

  for (genvar o = 0; o < 5; o++) begin : outputs
    wire [7:0] levels = room[8*o +: 8];
    assign fits[o] = VC != 2 && waits && !body && levels[len];
  end

  // The credits of a packet on VC 1 were all there when its head left.
  wire       reserved = VC != 2 && body && adaptive_q;
  wire [4:0] passes   = target & {5{waits}} & (body ? has_credit | {5{reserved}} : opens);

  assign main   = passes | target & fits;
  assign turn   = other & fits & OUTPUTS;
  assign adapts = reserved || |(target & fits);
  assign ready  = passes;

  // A flit that loses is overdue two ticks later. A loss at a reserved output does not count, so that rivals
  // cannot take turns to keep an overdue flit waiting. The ages are 00, 01, 11 and 10.
  logic [1:0] age_q;

  assign lost    = |age_q;
  assign overdue = age_q == 2'b10;

  always_ff @(posedge clk) begin
    if (rst || pop) age_q <= 2'b00;
    else if (!lost) age_q <= {1'b0, |(passes & ~claimed)};
    else if (tick) age_q <= {1'b1, !age_q[1]};
  end
endmodule

// A clock gate.
module mesh_router_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
