// An access is fetched straight from its port and finishes in the cycle in which the RAM answers. Only
// then is write data taken, so none is queued, and the read response is also the first of two forwarding
// registers. A stall parks the three addresses in flight and replays them one by one, which is slow.
// The decoder sees the syndrome only late in the cycle, once its glitches are over, which uses up the
// slack. The encoder's inputs rest during reads.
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

  logic       read1_q, write1_q, scrub1_q, read2_q, write2_q, scrub2_q;
  logic [7:0] word1_q, word2_q;

  // ---- The scrubber: a shift register that runs through all 256 words ----

  logic [3:0] period_q, timer_q;
  logic [7:0] scrub_word_q;
  logic       scrub_clk, timer_clk;

  wire scrub = timer_q == period_q;
  wire feedback = ^(scrub_word_q & 8'hb8) ^ (scrub_word_q[6:0] == 7'd0);

  ecc_clock_gate scrub_gate (.clk, .enable(rst || scrub), .gated(scrub_clk));
  ecc_clock_gate timer_gate (.clk, .enable(rst || psel || period_q != 4'd0), .gated(timer_clk));

  always_ff @(posedge timer_clk) timer_q <= scrub || period_q == 4'd0 ? 4'd1 : timer_q + 4'd1;
  always_ff @(posedge scrub_clk) scrub_word_q <= rst ? 8'd0 : {scrub_word_q[6:0], feedback};

  // ---- Issue. A replay starts only when it is sure to finish. ----

  logic       replaying_q, writes_turn_q, second_b_q, park_clk, replay_clk;
  logic [2:0] parked_reads_q, parked_writes_q;
  logic [7:0] parked0_q, parked1_q, parked2_q;

  wire r_stalls = s_axi_rvalid && !s_axi_rready;
  wire b_stalls = s_axi_bvalid && !s_axi_bready;
  wire no_data  = write2_q && !s_axi_wvalid;
  wire park     = !replaying_q && (r_stalls || b_stalls || no_data);
  wire drained  = !(read1_q || write1_q || read2_q || write2_q || s_axi_rvalid || s_axi_bvalid);

  // While a parked write waits for its data, new reads pass it.
  logic data_waits_q;
  wire streams      = !replaying_q && !scrub;
  wire replays      = drained && !scrub;
  wire any_read     = parked_reads_q != 3'd0;
  wire any_write    = parked_writes_q != 3'd0;
  wire replay_read  = replays && any_read;
  wire replay_write = replays && !any_read && any_write && data_waits_q;
  wire passes       = replays && !any_read && any_write && !data_waits_q;

  wire [2:0] waiting = parked_reads_q & {3{replay_read}} | parked_writes_q & {3{replay_write}};
  wire [2:0] oldest  = waiting & ~{|waiting[1:0], waiting[0], 1'b0};

  assign s_axi_arready = streams && !writes_turn_q || passes;
  assign s_axi_awready = streams && writes_turn_q;
  assign s_axi_wready  = write2_q;

  wire new_read  = s_axi_arvalid && s_axi_arready;
  wire new_write = s_axi_awvalid && s_axi_awready;

  assign ram_re    = scrub || new_read || new_write || replay_read || replay_write;
  assign ram_raddr = {8{scrub}} & scrub_word_q
                   | {8{s_axi_arready}} & s_axi_araddr[9:2] | {8{s_axi_awready}} & s_axi_awaddr[9:2]
                   | {8{oldest[0]}} & parked0_q | {8{oldest[1]}} & parked1_q | {8{oldest[2]}} & parked2_q;

  ecc_clock_gate park_gate (.clk, .enable(park), .gated(park_clk));
  ecc_clock_gate replay_gate (
    .clk, .enable(rst || park || replaying_q || period_q != 4'd0 || scrub1_q || scrub2_q),
    .gated(replay_clk)
  );

  // The latches open just after the edge, when their addresses have moved on by a stage.
  always_ff @(posedge park_clk) parked0_q <= word2_q;
  always_latch if (park_clk) {parked2_q, parked1_q} = {word1_q, word2_q};

  wire flush = rst || park;

  always_ff @(posedge clk) begin
    word1_q  <= ram_raddr;
    word2_q  <= word1_q;
    read1_q  <= !flush && (new_read || replay_read);
    write1_q <= !flush && (new_write || replay_write);
    read2_q  <= !flush && read1_q;
    write2_q <= !flush && write1_q;
    if (streams) writes_turn_q <= writes_turn_q ? !s_axi_arvalid : s_axi_awvalid;
    if (rst) writes_turn_q <= 1'b0;
  end

  always_ff @(posedge replay_clk) begin
    scrub1_q        <= !rst && scrub;
    scrub2_q        <= scrub1_q;
    data_waits_q    <= s_axi_wvalid;
    replaying_q     <= park || replaying_q && (any_read || any_write || !drained);
    parked_reads_q  <= parked_reads_q & ~oldest | {3{park}} & {new_read, read1_q, read2_q && r_stalls};
    parked_writes_q <= parked_writes_q & ~oldest | {3{park}} & {new_write, write1_q, no_data};
    if (rst) {replaying_q, parked_reads_q, parked_writes_q} <= 7'd0;
  end

  // ---- Stage 2: decode, forward, merge and write back ----

  logic [31:0] ram_data, merged, last_q, older_q;
  logic [7:0]  syndrome;
  logic        sound, marked, correctable, last_poison_q, older_poison_q, last_clk, older_clk;
  logic        hit_last_q, hit_older_q, collided_q;

  // Addresses that differ in one or two bits have different tags.
  wire [3:0] tag = word2_q[3:0] ^ word2_q[7:4] ^ {word2_q[4], word2_q[7:5]};

  wire replaces = write2_q && (s_axi_wuser || s_axi_wstrb == 4'hf);
  wire reads    = read2_q && !r_stalls;
  wire writes   = write2_q && s_axi_wvalid;
  wire from_ram = !hit_last_q && !hit_older_q;
  wire examines = from_ram && (reads || scrub2_q || writes && !replaces);

  logic [7:0] unsettled;
  ecc_syndrome code (.tag, .stored(ram_rdata), .syndrome(unsettled));

  // `settled` falls with the rising edge, and rises four latch delays after the falling edge.
  logic settle_q, settle1_l, settle2_l, settle3_l, settle4_l;
  always_ff @(posedge clk) settle_q <= !rst && !settle_q;
  always_latch if (!clk) settle1_l = settle_q;
  always_latch if (!clk) settle2_l = settle1_l;
  always_latch if (!clk) settle3_l = settle2_l;
  always_latch if (!clk) settle4_l = settle3_l;
  wire settled = settle4_l == settle_q;

  assign syndrome = settled && examines ? unsettled : 8'd0;
  ecc_decoder decoder (.syndrome, .stored(ram_rdata), .data(ram_data), .sound, .marked, .correctable);

  wire ram_poison = !sound && !correctable;
  wire fault      = !sound && !marked;
  wire old_poison = hit_last_q && last_poison_q || hit_older_q && older_poison_q || from_ram && ram_poison;
  wire poison     = replaces ? s_axi_wuser : old_poison;

  for (genvar lane = 0; lane < 4; lane++) begin : lanes
    wire fresh = write2_q && s_axi_wstrb[lane];
    wire keeps = !fresh;
    assign merged[8*lane +: 8] = {8{fresh}} & s_axi_wdata[8*lane +: 8]
                               | {8{keeps && hit_last_q}} & last_q[8*lane +: 8]
                               | {8{keeps && hit_older_q}} & older_q[8*lane +: 8]
                               | {8{keeps && from_ram && !replaces}} & ram_data[8*lane +: 8];
  end

  ecc_encoder encoder (.tag, .data(merged & {32{write2_q || fault}}), .poison, .stored(ram_wdata));

  assign ram_we    = writes || fault;
  assign ram_waddr = word2_q;

  wire hit_next = ram_we && word1_q == word2_q;
  wire collides = ram_we && ram_raddr == word2_q;

  ecc_clock_gate last_gate (.clk, .enable(!r_stalls && (read2_q || hit_next || collides)), .gated(last_clk));
  ecc_clock_gate older_gate (.clk, .enable(collided_q), .gated(older_clk));

  always_ff @(posedge last_clk) {last_poison_q, last_q} <= {poison, merged};
  always_ff @(posedge older_clk) {older_poison_q, older_q} <= {last_poison_q, last_q};

  always_ff @(posedge clk) begin
    collided_q  <= collides && ram_re;
    hit_last_q  <= hit_next && (read1_q || write1_q || scrub1_q);
    hit_older_q <= collided_q && !hit_next;
  end

  // ---- Responses. A write can finish in the first cycle of a stall, so B has a second place. ----

  logic refused_q, second_refused_q;

  wire refused = !replaces && old_poison;

  assign s_axi_rdata = last_poison_q ? 32'd0 : last_q;
  assign s_axi_rresp = {last_poison_q, 1'b0};
  assign s_axi_bresp = {refused_q, 1'b0};

  always_ff @(posedge clk) begin
    s_axi_rvalid <= !rst && (read2_q || r_stalls);
    s_axi_bvalid <= !rst && (writes || b_stalls || second_b_q);
    if (!b_stalls) refused_q <= second_b_q ? second_refused_q : refused;
  end
  always_ff @(posedge replay_clk) second_b_q <= !rst && b_stalls && (writes || second_b_q);
  always_ff @(posedge park_clk) second_refused_q <= refused;

  // ---- Registers. The counters share the read multiplexer and one subtractor. ----

  logic [1:0] enables_q;
  logic [7:0] corrected_q, poisoned_q, log_word_q;
  logic       logged_q, log_fatal_q, log_scrub_q, log_more_q, control_clk, count_clk, log_clk;

  wire apb_write = psel && penable && pwrite;
  wire clear_log = rst || apb_write && paddr == LOG_STATUS;
  wire logs      = fault && (!logged_q || !correctable && !log_fatal_q);

  // The port's other inputs are arbitrary while `psel` is low, so they are held off.
  wire [2:0] address = psel ? paddr : 3'd7;
  wire [7:0] amount  = psel ? pwdata : 8'd0;
  wire [7:0] count   = {8{address == CORRECTED}} & corrected_q | {8{address == POISONED}} & poisoned_q;
  wire [7:0] left    = ripple_subtract(count, amount);

  function automatic logic [7:0] ripple_subtract(input logic [7:0] a, input logic [7:0] b);
    logic borrow;
    borrow = 1'b0;
    for (int i = 0; i < 8; i++) begin
      ripple_subtract[i] = a[i] ^ b[i] ^ borrow;
      borrow = !a[i] && b[i] || !(a[i] ^ b[i]) && borrow;
    end
  endfunction

  function automatic logic [7:0] next_count(input logic [7:0] value, input logic add);
    logic carry;
    carry = add && value != 8'hff;
    for (int i = 0; i < 8; i++) begin
      next_count[i] = value[i] ^ carry;
      carry = carry && value[i];
    end
  endfunction

  wire take_corrected = apb_write && paddr == CORRECTED;
  wire take_poisoned  = apb_write && paddr == POISONED;
  wire counts         = fault && !rst;

  wire [7:0] corrected = {8{!rst && take_corrected}} & left | {8{!rst && !take_corrected}} & corrected_q;
  wire [7:0] poisoned  = {8{!rst && take_poisoned}} & left | {8{!rst && !take_poisoned}} & poisoned_q;

  ecc_clock_gate control_gate (.clk, .enable(rst || apb_write && paddr == CONTROL), .gated(control_clk));
  ecc_clock_gate log_gate (.clk, .enable(logs), .gated(log_clk));
  ecc_clock_gate count_gate (.clk, .enable(rst || apb_write || fault), .gated(count_clk));

  always_ff @(posedge control_clk) {enables_q, period_q} <= rst ? 6'd0 : pwdata[5:0];
  always_ff @(posedge log_clk) {log_scrub_q, log_fatal_q, log_word_q} <= {scrub2_q, !correctable, word2_q};

  always_ff @(posedge count_clk) begin
    corrected_q <= next_count(corrected, counts && correctable);
    poisoned_q  <= next_count(poisoned, counts && !correctable);
    logged_q    <= !clear_log && (logged_q || fault);
    log_more_q  <= !clear_log && (log_more_q || logged_q && fault);
  end

  assign prdata = {8{address == CONTROL}} & {2'd0, enables_q, period_q}
                | count
                | {8{address == LOG_WORD && logged_q}} & log_word_q
                | {8{address == LOG_STATUS && logged_q}} & {4'd0, log_more_q, log_scrub_q, log_fatal_q, 1'b1};

  assign irq = enables_q[0] && corrected_q != 8'd0 || enables_q[1] && poisoned_q != 8'd0;
endmodule

// A linear (40, 32) code. Its basis and the places of its check bits were searched for few XORs. The
// constant keeps the all-zero and all-one words away from every tag.
module ecc_syndrome (
  input  logic [3:0]  tag,
  input  logic [39:0] stored,
  output logic [7:0]  syndrome
);
  logic [7:0] sums;

  ecc_parities #(
    .INPUTS(44), .SHARED(25),
    .PAIRS({
      16'h34_3b, 16'h1f_35, 16'h0c_36, 16'h2b_30, 16'h32_3a, 16'h2f_38, 16'h1a_33, 16'h03_15,
      16'h0f_27, 16'h00_24, 16'h0e_12, 16'h1e_26, 16'h0a_2a, 16'h07_13, 16'h08_2d, 16'h2c_31,
      16'h04_2e, 16'h11_23, 16'h0b_20, 16'h17_1c, 16'h0d_21, 16'h16_1d, 16'h19_29, 16'h01_22,
      16'h05_1a
    }),
    .ROWS({
      69'h016001c00000000040, 69'h128080000008010200, 69'h04d000002001100000, 69'h1c0000000000440000,
      69'h010050012050010000, 69'h0a0208000002000404, 69'h0010a4001400220000, 69'h002200308001002a80
    })
  ) parities (.in({tag, stored}), .sums);

  assign syndrome = sums ^ 8'hc0;
endmodule

module ecc_encoder (
  input  logic [3:0]  tag,
  input  logic [31:0] data,
  input  logic        poison,
  output logic [39:0] stored
);
  logic [7:0] sums;

  ecc_parities #(
    .INPUTS(37), .SHARED(31),
    .PAIRS({
      16'h16_30, 16'h09_33, 16'h32_3e, 16'h31_3a, 16'h34_36, 16'h0e_2f, 16'h35_37, 16'h2e_3b,
      16'h0d_18, 16'h08_23, 16'h00_05, 16'h0c_14, 16'h0b_1c, 16'h01_1a, 16'h13_22, 16'h06_15,
      16'h1b_2d, 16'h0a_2b, 16'h12_2a, 16'h0f_2c, 16'h09_1d, 16'h02_08, 16'h21_26, 16'h27_29,
      16'h24_28, 16'h03_25, 16'h07_10, 16'h17_1f, 16'h19_20, 16'h04_11, 16'h1c_1e
    }),
    .ROWS({
      68'h18100000002800000, 68'h20200100004021800, 68'h21002200000100020, 68'h41100003000210000,
      68'h90000800000082001, 68'h4200000008040408a, 68'h02005400000000050, 68'h882080c0001000000
    })
  ) parities (.in({poison, tag, data}), .sums);

  wire [7:0] checks = sums ^ 8'h3a;

  assign stored = {
    data[31], checks[7:5], data[30:7], checks[4], data[6], checks[3:2], data[5:3], checks[1],
    data[2:1], checks[0], data[0]
  };
endmodule

// Eight parities with common terms. The inputs are the first terms, and each of PAIRS adds the XOR of
// two earlier ones. Each of ROWS selects the terms of one parity.
module ecc_parities #(
  parameter int INPUTS = 2,
  parameter int SHARED = 1,
  parameter logic [16*SHARED-1:0] PAIRS = '0,
  parameter logic [8*(INPUTS+SHARED)-1:0] ROWS = '0
) (
  input  logic [INPUTS-1:0] in,
  output logic [7:0]        sums
);
  localparam int TERMS = INPUTS + SHARED;

  function automatic logic [TERMS-1:0] extend(input logic [INPUTS-1:0] first);
    logic [16*SHARED-1:0] pairs;
    pairs  = PAIRS;
    extend = TERMS'(first);
    for (int i = 0; i < SHARED; i++) extend[INPUTS+i] = extend[pairs[16*i +: 8]] ^ extend[pairs[16*i+8 +: 8]];
  endfunction

  wire [TERMS-1:0] terms = extend(in);

  for (genvar r = 0; r < 8; r++) begin : rows
    assign sums[r] = ^(terms & ROWS[TERMS*r +: TERMS]);
  end
endmodule

module ecc_decoder (
  input  logic [7:0]  syndrome,
  input  logic [39:0] stored,
  output logic [31:0] data,
  output logic        sound,
  output logic        marked,
  output logic        correctable
);
  // The syndrome of each single flip, and of a poisoned word.
  localparam logic [319:0] COLUMNS = {
    8'h23, 8'h05, 8'h28, 8'h52, 8'ha4, 8'h3b, 8'hc4, 8'h8a, 8'h14, 8'h0d, 8'he0, 8'h1e, 8'h40,
    8'hb7, 8'hdc, 8'h21, 8'h16, 8'hf0, 8'h83, 8'h20, 8'h42, 8'h98, 8'ha6, 8'h48, 8'h22, 8'h88,
    8'hc5, 8'h30, 8'h8b, 8'h64, 8'h41, 8'h38, 8'h43, 8'h80, 8'h17, 8'h58, 8'h81, 8'h04, 8'h39, 8'h50
  };
  localparam logic [7:0] MARK = 8'h90;

  logic [15:0] low, high;
  for (genvar n = 0; n < 16; n++) begin : nibbles
    assign low[n]  = syndrome[3:0] == 4'(n);
    assign high[n] = syndrome[7:4] == 4'(n);
  end

  // Bit i of each: the syndrome is that of a run of so many flips from bit i upwards.
  logic [39:0] run1, run2, run3;
  for (genvar i = 0; i < 40; i++) begin : runs
    localparam logic [7:0] ONE   = 8'(COLUMNS >> 8 * i);
    localparam logic [7:0] TWO   = ONE ^ 8'(COLUMNS >> 8 * i + 8);
    localparam logic [7:0] THREE = TWO ^ 8'(COLUMNS >> 8 * i + 16);
    assign run1[i] = low[ONE[3:0]] && high[ONE[7:4]];
    assign run2[i] = i < 39 && low[TWO[3:0]] && high[TWO[7:4]];
    assign run3[i] = i < 38 && low[THREE[3:0]] && high[THREE[7:4]];
  end

  wire [39:0] longer = run2 | run3;
  wire [39:0] starts = run1 | longer;
  wire [39:0] flips  = starts | longer << 1 | run3 << 2;
  wire [39:0] bits   = stored ^ flips;

  assign data = {
    bits[39], bits[35:12], bits[10], bits[7:5], bits[3:2], bits[0]
  };
  assign sound       = low[0] && high[0];
  assign marked      = low[MARK[3:0]] && high[MARK[7:4]];
  assign correctable = starts != 40'd0;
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
