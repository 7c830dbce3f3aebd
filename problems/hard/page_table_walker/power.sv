// The request's latches open only for a real request, and the walk's registers are clocked only by
// one or by an entry. The checks see nothing else of the bus. That costs gates on its every bit.
module page_table_walker (
  input  logic        clk,
  input  logic        rst,
  input  logic        req_valid,
  output logic        req_ready,
  input  logic [11:0] req_page,
  input  logic [11:0] req_root,
  input  logic [1:0]  req_access,
  input  logic        req_user,
  input  logic        req_sum,
  input  logic        req_mxr,
  output logic        mem_valid,
  output logic [15:0] mem_address,
  input  logic        mem_ack,
  input  logic        mem_error,
  input  logic [19:0] mem_entry,
  output logic        done,
  output logic [1:0]  fault,
  output logic [11:0] frame,
  output logic [1:0]  level,
  output logic        is_global
);
  logic [19:0] entry;
  logic        capture, answered, step_clk, walk_clk;

  assign answered = mem_valid && mem_ack;
  assign entry    = mem_entry & {20{answered}};
  assign capture  = req_ready && req_valid;

  logic [11:0] page, number, number_q;
  logic [1:0]  level_d, fault_d;
  logic        takes_r, takes_x, user, takes_u, fetch, descend, permitted, aligned;
  logic        d, a, g, u, x, w, r, v;

  assign fetch                            = req_access == 2'd2;
  assign {number, d, a, g, u, x, w, r, v} = entry;

  // A success leaves zeros where the page's bits go, so an OR merges them.
  assign req_ready   = !mem_valid && !done;
  assign mem_address = {number_q, level[1] ? page[11:8] : level[0] ? page[7:4] : page[3:0]};
  assign frame       = number_q | 12'(page[7:0] & {{4{level[1]}}, {4{level != '0}}});

  assign descend   = !mem_error && v && !(r || w || x || d || a || u) && level != '0;
  assign permitted = v && a && (u ? takes_u : !user) && (r || !w)
      && (takes_r ? r || takes_x && x : takes_x ? x : w && d);
  assign aligned   = (!level[1] || number[7:4] == '0) && (level == '0 || number[3:0] == '0);
  assign fault_d   = {mem_error, !mem_error && !(permitted && aligned)};
  assign level_d   = !mem_valid ? 2'd2 : descend ? level >> 1 : level;

  // The request's rights are stored as what an entry may offer.
  latch_word #(16) request (
    .clk,
    .en(capture),
    .d ({req_page & {12{capture}}, req_access == 2'd0, fetch || req_access == 2'd0 && req_mxr,
         req_user, req_user || req_sum && !fetch}),
    .q ({page, takes_r, takes_x, user, takes_u})
  );

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  assign step_clk = clk || !(rst || capture || answered || done);
  assign walk_clk = step_clk || done;

  always_ff @(posedge step_clk) begin
    mem_valid <= !rst && (mem_valid ? descend : !done);
    done      <= !rst && mem_valid && !descend;
  end

  logic ends, end_clk;

  assign ends    = mem_error || r || x || !v || w || d || a || u || level == 2'd0;
  assign end_clk = walk_clk || !(mem_valid && ends);
  always_ff @(posedge end_clk) fault <= fault_d;

  always_ff @(posedge walk_clk) begin
    number_q  <= number | req_root & {12{capture}};
    level     <= level_d;
    is_global <= mem_valid && is_global || g;
  end
endmodule

// Latches that are open in the second half of a cycle in which `en` is high.
module latch_word #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic         en,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  logic open;

  assign open = !clk && en;
  always_latch if (open) q = d;
endmodule
