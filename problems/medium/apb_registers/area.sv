// SCRATCH is latches, and each byte of the others has a gated clock in place of enables. The two
// gates that store, set, clear and reset a bit of PINS also give MODE and SCRATCH their data.
module apb_registers (
  input  logic        clk,
  input  logic        rst,
  input  logic        psel,
  input  logic        penable,
  input  logic        pwrite,
  input  logic [2:0]  paddr,
  input  logic [15:0] pwdata,
  input  logic [1:0]  pstrb,
  output logic [15:0] prdata,
  output logic        pslverr,
  output logic [15:0] mode,
  output logic [15:0] pins
);
  localparam logic [15:0] ResetMode = 16'h00c3;

  logic [15:0] scratch_n, raised, next;
  logic        locked_q, write, keep, clear;

  assign write   = psel && penable && pwrite;
  assign pslverr = paddr[2] ? paddr[1] || !pwrite : pwrite && paddr[1:0] == 2'd0 && locked_q;

  assign prdata[15:1] = (mode[15:1] & {15{paddr[1:0] == 2'd0}}) | (pins[15:1] & {15{paddr == 3'd1}})
                      | (~scratch_n[15:1] & {15{paddr == 3'd2}});
  assign prdata[0]    = paddr[1] ? (paddr[0] ? locked_q : !scratch_n[0]) : paddr[0] ? pins[0]
                      : mode[0];

  assign keep   = paddr[2] && !rst;
  assign clear  = rst || (paddr[2] && paddr[0]);
  assign raised = pwdata | (pins & {16{keep}});
  assign next   = raised & ~(pwdata & {16{clear}});

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  for (genvar i = 0; i < 2; i++) begin : g_lane
    logic [7:0] mode_q, pins_q, scratch_n_l;
    logic       strobe, open;

    assign strobe = write && pstrb[i];
    assign open   = !clk && (strobe && paddr == 3'd2);

    logic mode_clk, pins_clk;

    assign mode_clk = clk || !(rst || (strobe && paddr == 3'd0 && !locked_q));
    assign pins_clk = clk || !(rst || (strobe && !paddr[1] && (paddr[2] || paddr[0])));

    always_latch if (open) scratch_n_l = ~raised[8*i+:8];
    always_ff @(posedge mode_clk) mode_q <= next[8*i+:8] | (ResetMode[8*i+:8] & {8{rst}});
    always_ff @(posedge pins_clk) pins_q <= next[8*i+:8];

    assign {mode[8*i+:8], pins[8*i+:8], scratch_n[8*i+:8]} = {mode_q, pins_q, scratch_n_l};
  end

  always_ff @(posedge clk) begin
    locked_q <= !rst && (locked_q || (write && pstrb[0] && paddr == 3'd3 && pwdata[7:0] == 8'ha5));
  end
endmodule
