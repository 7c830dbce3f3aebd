// Spends all eight cycles of latency that the floor allows on a pipeline that never stalls. A stage is
// a few gates: syndrome, predecode, repair, merge, encode. That costs seven forwarding paths and nine
// places for each response channel. Registers are named by the edge that loads them, from 0 at the port.
module ecc_memory (
  input  logic        clk,
  input  logic        rst,
  input  logic        s_axi_awvalid,
  output logic        s_axi_awready,
  input  logic [9:0]  s_axi_awaddr,
  input  logic        s_axi_wvalid,
  output logic        s_axi_wready,
  input  logic [31:0] s_axi_wdata,
  input  logic [3:0]  s_axi_wstrb,
  input  logic        s_axi_wuser,
  output logic        s_axi_bvalid,
  input  logic        s_axi_bready,
  output logic [1:0]  s_axi_bresp,
  input  logic        s_axi_arvalid,
  output logic        s_axi_arready,
  input  logic [9:0]  s_axi_araddr,
  output logic        s_axi_rvalid,
  input  logic        s_axi_rready,
  output logic [31:0] s_axi_rdata,
  output logic [1:0]  s_axi_rresp,
  input  logic        psel,
  input  logic        penable,
  input  logic        pwrite,
  input  logic [2:0]  paddr,
  input  logic [7:0]  pwdata,
  output logic [7:0]  prdata,
  output logic        irq,
  output logic        ram_re,
  output logic [7:0]  ram_raddr,
  input  logic [39:0] ram_rdata,
  output logic        ram_we,
  output logic [7:0]  ram_waddr,
  output logic [39:0] ram_wdata
);
  localparam logic [2:0] CONTROL = 3'd0, CORRECTED = 3'd1, POISONED = 3'd2;
  localparam logic [2:0] LOG_WORD = 3'd3, LOG_STATUS = 3'd4;

  // A linear (40, 32) code: the syndromes of single flips and of a poisoned word.
  localparam logic [319:0] COLUMNS = {
    8'h23, 8'h05, 8'h28, 8'h52, 8'ha4, 8'h3b, 8'hc4, 8'h8a, 8'h14, 8'h0d, 8'he0, 8'h1e, 8'h40,
    8'hb7, 8'hdc, 8'h21, 8'h16, 8'hf0, 8'h83, 8'h20, 8'h42, 8'h98, 8'ha6, 8'h48, 8'h22, 8'h88,
    8'hc5, 8'h30, 8'h8b, 8'h64, 8'h41, 8'h38, 8'h43, 8'h80, 8'h17, 8'h58, 8'h81, 8'h04, 8'h39, 8'h50
  };
  localparam logic [7:0] MARK = 8'h90;
  // The syndrome's parities of {tag, stored}, and the check bits' of {poison, tag, data}.
  localparam logic [351:0] SYNDROME_ROWS = {
    44'h20b26666848, 44'he122a492691, 44'h4ac25529502, 44'h21496c41133, 44'h32552054912,
    44'h84ad6822424, 44'h09514aa88a0, 44'h0c445202aaa
  };
  localparam logic [295:0] CHECK_ROWS = {
    37'h0856b4114a, 37'h11a6835ea1, 37'h12f196673c, 37'h1259333314, 37'h09724da389, 37'h06984a4a9a,
    37'h1592898dd4, 37'h13dfe380fb
  };
  localparam logic [7:0] SYNDROME_OFFSET = 8'hc0, CHECK_OFFSET = 8'h3a;

  // Addresses that differ in one or two bits have different tags.
  function automatic logic [3:0] tag_of(input logic [7:0] word);
    tag_of = word[3:0] ^ word[7:4] ^ {word[4], word[7:5]};
  endfunction

  function automatic logic [31:0] data_of(input logic [39:0] bits);
    data_of = {
      bits[39], bits[35:12], bits[10], bits[7:5], bits[3:2], bits[0]
    };
  endfunction

  // ---- The scrubber: a shift register that runs through all 256 words ----

  logic [3:0] period_q, timer_q;
  logic [7:0] scrub_word_q;
  logic       expired_q, scrub_due_q, scrub0_q, scrub_clk, low_zero_q;

  ecc_clock_gate scrub_gate (.clk, .enable(rst || scrub0_q), .gated(scrub_clk));

  // The comparison takes a cycle, so the timer starts from 2.
  always_ff @(posedge clk) begin
    timer_q     <= period_q == 4'd0 || expired_q ? 4'd2 : timer_q + 4'd1;
    expired_q   <= !rst && !expired_q && timer_q == period_q && period_q != 4'd0;
    scrub_due_q <= !rst && expired_q;
    scrub0_q    <= !rst && scrub_due_q;
    low_zero_q  <= scrub_word_q[6:0] == 7'd0;
  end

  always_ff @(posedge scrub_clk)
    scrub_word_q <= rst ? 8'd1 : {scrub_word_q[6:0], ^(scrub_word_q & 8'hb8) ^ low_zero_q};

  // ---- Edge 0: take the requests, and choose which of them to fetch ----

  logic [7:0]  ar_word_q, aw_word_q;
  logic [36:0] beat0_q;
  logic        read0_q, write0_q, may_read_q, may_write_q, writes_turn_q, r_backlog, b_backlog;
  logic        ar_clk, aw_clk, w_clk;

  wire has_ar    = s_axi_arvalid || !s_axi_arready;
  wire has_aw    = s_axi_awvalid || !s_axi_awready;
  wire has_w     = s_axi_wvalid || !s_axi_wready;
  wire can_read  = has_ar && may_read_q;
  wire can_write = has_aw && has_w && may_write_q;
  wire read      = can_read && !(can_write && writes_turn_q);
  wire write     = can_write && !(can_read && !writes_turn_q);

  ecc_clock_gate ar_gate (.clk, .enable(s_axi_arready), .gated(ar_clk));
  ecc_clock_gate aw_gate (.clk, .enable(s_axi_awready), .gated(aw_clk));
  ecc_clock_gate w_gate (.clk, .enable(s_axi_wready), .gated(w_clk));

  always_ff @(posedge ar_clk) ar_word_q <= s_axi_araddr[9:2];
  always_ff @(posedge aw_clk) aw_word_q <= s_axi_awaddr[9:2];
  always_ff @(posedge w_clk) beat0_q <= {s_axi_wuser, s_axi_wstrb, s_axi_wdata};

  always_ff @(posedge clk) begin
    read0_q       <= !rst && read;
    write0_q      <= !rst && write;
    s_axi_arready <= rst || !has_ar || read;
    s_axi_awready <= rst || !has_aw || write;
    s_axi_wready  <= rst || !has_w || write;
    may_read_q    <= rst || !expired_q && !r_backlog;
    may_write_q   <= rst || !expired_q && !b_backlog;
    writes_turn_q <= !rst && writes_turn_q == scrub_due_q;
  end

  assign ram_re    = read0_q || write0_q || scrub0_q;
  assign ram_raddr = {8{read0_q}} & ar_word_q | {8{write0_q}} & aw_word_q | {8{scrub0_q}} & scrub_word_q;

  // ---- What travels with an access. Bit or field n is loaded at edge n. ----

  logic [8:1]   valid_q;
  logic [6:1]   read_q, write_q;
  logic [71:8]  words_q;
  logic [159:32] fresh_q;
  logic [3:0]   strobes1_q, strobes2_q, strobes3_q, tag2_q, tag6_q;
  logic [4:1]   bad_q;
  logic [5:2]   replaces_q;

  always_ff @(posedge clk) begin
    valid_q    <= rst ? '0 : {valid_q[7:1], ram_re};
    read_q     <= rst ? '0 : {read_q[5:1], read0_q};
    write_q    <= rst ? '0 : {write_q[5:1], write0_q};
    words_q    <= {words_q[63:8], ram_raddr};
    fresh_q    <= {fresh_q[127:32], beat0_q[31:0]};
    strobes1_q <= write0_q ? beat0_q[35:32] : 4'd0;
    strobes2_q <= strobes1_q;
    strobes3_q <= strobes2_q;
    bad_q      <= {bad_q[3:1], write0_q && beat0_q[36]};
    replaces_q <= {replaces_q[4:2], bad_q[1] || strobes1_q == 4'hf};
    tag2_q     <= tag_of(words_q[8*1 +: 8]);
    tag6_q     <= tag_of(words_q[8*5 +: 8]);
  end

  // ---- Edges 2 to 5: find the latest of the seven accesses before that had the same word ----

  logic [7:1] same_low2_q, same_high2_q, same3_q, latest;
  logic       missed4_q;

  for (genvar age = 1; age <= 7; age++) begin : ages
    wire [7:0] differs = words_q[8*1 +: 8] ^ words_q[8*(age+1) +: 8];
    always_ff @(posedge clk) begin
      same_low2_q[age]  <= differs[3:0] == 4'd0;
      same_high2_q[age] <= differs[7:4] == 4'd0 && valid_q[age+1];
    end
    assign latest[age] = same3_q[age] && (same3_q & 7'((1 << age - 1) - 1)) == 7'd0;
  end

  always_ff @(posedge clk) begin
    same3_q     <= same_low2_q & same_high2_q;
    missed4_q   <= same3_q == 7'd0;
  end

  // ---- Edges 3 to 5: syndrome, predecode and repair ----

  logic [15:0] low4_q, high4_q;
  logic [31:0] data3_q, data4_q, data5_q, flips5_q;
  logic [7:0]  syndrome3_q;
  logic [9:0]  starts5_q;
  logic        mends5_q, marked5_q;

  for (genvar r = 0; r < 8; r++) begin : syndrome_rows
    localparam logic [43:0] ROW = SYNDROME_ROWS[44*r +: 44];
    logic sum;
    ecc_parity #(.MASK(ROW)) parity (.in({tag2_q, ram_rdata}), .sum);
    always_ff @(posedge clk) syndrome3_q[r] <= sum ^ SYNDROME_OFFSET[r];
  end

  // Bit i of each: the syndrome is that of a run of so many flips from bit i upwards.
  logic [39:0] run1, run2, run3;
  for (genvar i = 0; i < 40; i++) begin : runs
    localparam logic [7:0] ONE   = 8'(COLUMNS >> 8 * i);
    localparam logic [7:0] TWO   = ONE ^ 8'(COLUMNS >> 8 * i + 8);
    localparam logic [7:0] THREE = TWO ^ 8'(COLUMNS >> 8 * i + 16);
    assign run1[i] = low4_q[ONE[3:0]] && high4_q[ONE[7:4]];
    assign run2[i] = i < 39 && low4_q[TWO[3:0]] && high4_q[TWO[7:4]];
    assign run3[i] = i < 38 && low4_q[THREE[3:0]] && high4_q[THREE[7:4]];
  end

  wire [39:0] starts = run1 | run2 | run3;

  always_ff @(posedge clk) begin
    data3_q   <= data_of(ram_rdata);
    data4_q   <= data3_q;
    low4_q    <= 16'd1 << syndrome3_q[3:0];
    high4_q   <= 16'd1 << syndrome3_q[7:4];
    data5_q   <= data4_q;
    flips5_q  <= data_of(starts | (run2 | run3) << 1 | run3 << 2);
    mends5_q  <= !rst && valid_q[4] && missed4_q && !replaces_q[4] && !(low4_q[0] && high4_q[0]);
    marked5_q <= low4_q[MARK[3:0]] && high4_q[MARK[7:4]];
    for (int i = 0; i < 10; i++) starts5_q[i] <= starts[4*i +: 4] != 4'd0;
  end

  // ---- Edges 5 and 6: forward and merge. Only the access just ahead is left for edge 6. ----

  logic [31:0]  merged, data6_q, read_data;
  logic [159:0] history_q;
  logic [4:0]   poisons_q;
  logic [7:1]   latest4_q;
  logic         poison6_q, refused6_q, fault6_q, poison5_q, last_poison5_q;

  wire [191:0] results = {history_q, data6_q};
  wire poison = poison5_q || last_poison5_q && poison6_q || mends5_q && starts5_q == '0;

  for (genvar lane = 0; lane < 4; lane++) begin : lanes
    logic [7:1] from4_q;
    logic [7:0] early, early5_q;
    logic       fresh4_q, fresh5_q, from_last5_q, from_ram5_q, blank6_q;

    always_comb begin
      early = {8{fresh4_q}} & fresh_q[32*4+8*lane +: 8];
      for (int age = 2; age <= 7; age++) early = early | {8{from4_q[age]}} & results[32*(age-2)+8*lane +: 8];
    end

    always_ff @(posedge clk) begin
      fresh4_q     <= strobes3_q[lane];
      from4_q      <= strobes3_q[lane] ? 7'd0 : latest;
      early5_q     <= early;
      from_last5_q <= from4_q[1];
      from_ram5_q  <= missed4_q && !fresh4_q;
      fresh5_q     <= fresh4_q;
      blank6_q     <= poison && !fresh5_q;
    end

    assign read_data[8*lane +: 8] = blank6_q ? 8'd0 : data6_q[8*lane +: 8];

    assign merged[8*lane +: 8] = early5_q | {8{from_last5_q}} & data6_q[8*lane +: 8]
                               | {8{from_ram5_q}} & (data5_q[8*lane +: 8] ^ flips5_q[8*lane +: 8]);
  end

  always_ff @(posedge clk) begin
    latest4_q      <= replaces_q[3] ? 7'd0 : latest;
    poison5_q      <= bad_q[4] || (latest4_q[7:2] & {poisons_q, poison6_q}) != 6'd0;
    last_poison5_q <= latest4_q[1];
    data6_q        <= merged;
    poison6_q      <= poison;
    refused6_q     <= poison && !replaces_q[5];
    fault6_q       <= !rst && mends5_q && !marked5_q;
    history_q      <= results[159:0];
    poisons_q      <= {poisons_q[3:0], poison6_q};
  end

  // ---- Edges 7 and 8: encode, write back and respond ----

  logic [7:0] checks;
  logic       read_refused, write_refused;

  for (genvar r = 0; r < 8; r++) begin : check_rows
    localparam logic [43:0] ROW = 44'(CHECK_ROWS[37*r +: 37]);
    logic [3:0] quarters, quarters7_q;
    wire [43:0] in = 44'({poison6_q, tag6_q, data6_q});
    ecc_parity #(.MASK(ROW), .PARTS(4)) parity (.in, .sum(quarters));
    always_ff @(posedge clk) quarters7_q <= quarters;
    assign checks[r] = ^quarters7_q ^ CHECK_OFFSET[r];
  end

  wire [31:0] data = history_q[31:0];

  always_ff @(posedge clk) ram_we <= !rst && (write_q[6] || fault6_q);
  assign ram_waddr = words_q[8*7 +: 8];
  assign ram_wdata = {
    data[31], checks[7:5], data[30:7], checks[4], data[6], checks[3:2], data[5:3], checks[1],
    data[2:1], checks[0], data[0]
  };

  ecc_responses #(.WIDTH(33)) r_queue (
    .clk, .rst, .push(read_q[6]), .in({refused6_q, read_data}), .backlog(r_backlog),
    .valid(s_axi_rvalid), .ready(s_axi_rready), .out({read_refused, s_axi_rdata})
  );
  ecc_responses #(.WIDTH(1)) b_queue (
    .clk, .rst, .push(write_q[6]), .in(refused6_q), .backlog(b_backlog),
    .valid(s_axi_bvalid), .ready(s_axi_bready), .out(write_refused)
  );

  assign s_axi_rresp = {read_refused, 1'b0};
  assign s_axi_bresp = {write_refused, 1'b0};

  // ---- Registers ----

  logic [1:0] enables_q;
  logic [7:0] corrected, poisoned, log_word_q;
  logic       mended7_q, fatal7_q, scrub7_q, clear_log_q, control_clk, log_clk;
  logic       logged_q, log_fatal_q, log_scrub_q, log_more_q;

  wire apb_write = psel && penable && pwrite;
  wire apb_setup = psel && !penable && pwrite;

  ecc_counter corrected_counter (
    .clk, .rst, .add(mended7_q), .setup(apb_setup && paddr == CORRECTED), .amount(pwdata), .count(corrected)
  );
  ecc_counter poisoned_counter (
    .clk, .rst, .add(fatal7_q), .setup(apb_setup && paddr == POISONED), .amount(pwdata), .count(poisoned)
  );

  ecc_clock_gate control_gate (.clk, .enable(rst || apb_write && paddr == CONTROL), .gated(control_clk));
  ecc_clock_gate log_gate (.clk, .enable(!logged_q || fatal7_q && !log_fatal_q), .gated(log_clk));

  always_ff @(posedge control_clk) {enables_q, period_q} <= rst ? 6'd0 : pwdata[5:0];
  always_ff @(posedge log_clk) {log_scrub_q, log_fatal_q, log_word_q} <= {scrub7_q, fatal7_q, ram_waddr};

  always_ff @(posedge clk) begin
    mended7_q   <= !rst && fault6_q && !poison6_q;
    fatal7_q    <= !rst && fault6_q && poison6_q;
    scrub7_q    <= !read_q[6] && !write_q[6];
    clear_log_q <= rst || apb_write && paddr == LOG_STATUS;
    logged_q    <= !clear_log_q && (logged_q || mended7_q || fatal7_q);
    log_more_q  <= !clear_log_q && (log_more_q || logged_q && (mended7_q || fatal7_q));
  end

  assign prdata = {8{paddr == CONTROL}} & {2'd0, enables_q, period_q}
                | {8{paddr == CORRECTED}} & corrected | {8{paddr == POISONED}} & poisoned
                | {8{paddr == LOG_WORD && logged_q}} & log_word_q
                | {8{paddr == LOG_STATUS && logged_q}} & {4'd0, log_more_q, log_scrub_q, log_fatal_q, 1'b1};

  assign irq = enables_q[0] && corrected != 8'd0 || enables_q[1] && poisoned != 8'd0;
endmodule

// The parity of the inputs in MASK in PARTS equal pieces. Packing them first keeps each tree balanced.
module ecc_parity #(
  parameter logic [43:0] MASK = '1,
  parameter int PARTS = 1
) (
  input  logic [43:0]      in,
  output logic [PARTS-1:0] sum
);
  function automatic int ones_below(input int position);
    ones_below = 0;
    for (int i = 0; i < position; i++) ones_below = ones_below + ((MASK >> i) & 1);
  endfunction

  localparam int LEAVES = ones_below(44);

  logic [LEAVES-1:0] leaves;

  for (genvar i = 0; i < 44; i++) begin : inputs
    localparam int LEAF = ones_below(i);
    if (MASK[i]) begin : used
      assign leaves[LEAF] = in[i];
    end
  end
  for (genvar part = 0; part < PARTS; part++) begin : parts
    assign sum[part] = ^leaves[LEAVES*(part+1)/PARTS-1 : LEAVES*part/PARTS];
  end
endmodule

// A saturating counter whose high nibble works one cycle behind the low one. The amount is negated in
// the APB setup cycle, so the difference can be read by the next transfer.
module ecc_counter (
  input  logic       clk,
  input  logic       rst,
  input  logic       add,
  input  logic       setup,
  input  logic [7:0] amount,
  output logic [7:0] count
);
  logic [7:0] negated, step_q;
  logic [3:0] low_q, low_step_n_q, high_step_q, high_step_n_q, high_q, shown_low_q;
  logic       carry_q, subtracts_q, may_saturate_q;

  // An inverted copy of `b` spreads its load, and keeps slow majority cells out of the carries.
  function automatic logic [4:0] sum(input logic [3:0] a, b, b_n, input logic carry);
    logic [3:0] g, p;
    logic       second;
    g      = a & b;
    p      = a | ~b_n;
    second = g[1] || p[1] && g[0] || p[1] && p[0] && carry;
    sum[0] = a[0] ^ b[0] ^ carry;
    sum[1] = a[1] ^ b[1] ^ (g[0] || p[0] && carry);
    sum[2] = a[2] ^ b[2] ^ second;
    sum[3] = second ? a[3] ^ b[3] ^ p[2] : a[3] ^ b[3] ^ g[2];
    sum[4] = g[3] || p[3] && g[2] || p[3] && p[2] && second;
  endfunction

  for (genvar i = 0; i < 8; i++) begin : bits
    assign negated[i] = amount[i] ^ ((amount & 8'((1 << i) - 1)) != 8'd0);
  end

  // Just after a subtraction the high nibble is stale. The count is then below 255, or is unchanged.
  wire saturates = {high_q, low_q} == 8'hff && may_saturate_q;
  wire subtracts = setup && amount != 8'd0;

  always_ff @(posedge clk) begin
    step_q           <= setup && !rst ? negated : 8'd0;
    subtracts_q      <= subtracts;
    may_saturate_q   <= !subtracts && (!subtracts_q || step_q == 8'hff && add);
    low_step_n_q     <= setup && !rst ? ~negated[3:0] : 4'hf;
    high_step_q      <= step_q[7:4];
    high_step_n_q    <= ~step_q[7:4];
    {carry_q, low_q} <= rst ? 5'd0 : saturates ? 5'h0f : sum(low_q, step_q[3:0], low_step_n_q, add);
    high_q           <= rst ? 4'd0 : 4'(sum(high_q, high_step_q, high_step_n_q, carry_q));
    shown_low_q      <= low_q;
  end

  assign count = {high_q, shown_low_q};
endmodule

// A response queue with one-hot pointers and a thermometer count. Without `backlog` it will hold one
// entry at most after this edge, which leaves room for the eight that can't be stopped any more.
module ecc_responses #(
  parameter int WIDTH = 1
) (
  input  logic             clk,
  input  logic             rst,
  input  logic             push,
  input  logic [WIDTH-1:0] in,
  output logic             backlog,
  output logic             valid,
  input  logic             ready,
  output logic [WIDTH-1:0] out
);
  localparam int DEPTH = 9;

  logic [DEPTH-1:0]       head_q, tail_q, filled_q;
  logic [DEPTH*WIDTH-1:0] entries;
  logic                   head_clk, tail_clk;

  for (genvar i = 0; i < DEPTH; i++) begin : places
    logic [WIDTH-1:0] entry_q;
    logic             entry_clk;
    ecc_clock_gate gate (.clk, .enable(push && tail_q[i]), .gated(entry_clk));
    always_ff @(posedge entry_clk) entry_q <= in;
    assign entries[WIDTH*i +: WIDTH] = entry_q;
  end

  always_comb begin
    out = '0;
    for (int i = 0; i < DEPTH; i++) out = out | {WIDTH{head_q[i]}} & entries[WIDTH*i +: WIDTH];
  end

  assign valid   = filled_q[0];
  assign backlog = filled_q[1] || valid && !ready;

  ecc_clock_gate head_gate (.clk, .enable(rst || valid && ready), .gated(head_clk));
  ecc_clock_gate tail_gate (.clk, .enable(rst || push), .gated(tail_clk));

  always_ff @(posedge head_clk) head_q <= rst ? DEPTH'(1) : {head_q[DEPTH-2:0], head_q[DEPTH-1]};
  always_ff @(posedge tail_clk) tail_q <= rst ? DEPTH'(1) : {tail_q[DEPTH-2:0], tail_q[DEPTH-1]};

  wire [DEPTH-1:0] left = ready ? filled_q >> 1 : filled_q;

  always_ff @(posedge clk) filled_q <= rst ? '0 : left | {DEPTH{push}} & {left[DEPTH-2:0], 1'b1};
endmodule

module ecc_clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
