// The request sits in latches that follow the inputs while idle. The walk's registers share one
// gated clock, so none has a hold multiplexer. A fault reuses two of them, and needs decoding.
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
  logic [11:0] page, number, number_q;
  logic [1:0]  level_d;
  logic        active_q, success;
  logic        takes_r, takes_x, user, takes_u, fetch, descend, permitted, aligned;
  logic        d, a, g, u, x, w, r, v;

  assign fetch                            = req_access == 2'd2;
  assign {number, d, a, g, u, x, w, r, v} = mem_entry;

  // With `done`, `active_q` marks a fault, and `is_global` says which one.
  assign req_ready = !active_q && !done;
  assign mem_valid = active_q && !done;
  assign fault     = {active_q && is_global, active_q && !is_global};

  // A success leaves zeros where the page's bits go, so an OR merges them.
  assign mem_address = {number_q, (page[11:8] & {4{level[1]}}) | (page[7:4] & {4{level[0]}})
                                | (page[3:0] & {4{level == 2'd0}})};
  assign frame       = number_q | 12'(page[7:0] & {{4{level[1]}}, {4{level != '0}}});

  assign descend   = !mem_error && v && !(r || w || x || d || a || u) && level != '0;
  assign permitted = v && a && (u ? takes_u : !user) && (r || !w)
      && ((takes_r && r) || (takes_x && x) || (!takes_r && !takes_x && w && d));
  assign aligned   = (!level[1] || number[7:4] == '0) && (level == '0 || number[3:0] == '0);
  assign success   = !mem_error && permitted && aligned;
  assign level_d   = {req_ready || (level[1] && !descend),
                      mem_valid && (descend ? level[1] : level[0])};

  // The request's rights are stored as what an entry may offer.
  latch_word #(16) request (
    .clk,
    .en(req_ready),
    .d ({req_page, req_access == 2'd0, fetch || req_access == 2'd0 && req_mxr,
         req_user, req_user || req_sum && !fetch}),
    .q ({page, takes_r, takes_x, user, takes_u})
  );

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (mem_valid && !mem_ack && !rst);

  always_ff @(posedge step_clk) begin
    active_q  <= !rst && !done && (active_q ? !success : req_valid);
    done      <= !rst && mem_valid && !descend;
    number_q  <= (number & {12{mem_valid}}) | (req_root & {12{req_ready}});
    level     <= level_d;
    is_global <= mem_valid && (mem_error || ((descend || success) && (is_global || g)));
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
