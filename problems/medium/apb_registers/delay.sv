// The setup cycle does half of the work: it decodes writes, compares the key, narrows a read to two
// registers and prepares the next PINS. That more than doubles the flops.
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

  logic [15:0] scratch;
  logic [15:0] even_n_q, odd_n_q;
  logic [1:0]  key_q;
  logic        locked_q, unlocked_q, setup;

  assign setup   = psel && !penable && pwrite;
  assign pslverr = (paddr[2] && (paddr[1] || !pwrite)) || (pwrite && paddr == 3'd0 && locked_q);

  always_ff @(posedge clk) begin
    even_n_q <= ~((mode & {16{!paddr[1]}}) | (scratch & {16{paddr[1]}}));
    odd_n_q  <= ~((pins & {16{!paddr[1]}}) | 16'(locked_q && paddr[1]));
  end
  assign prdata = paddr[0] ? ~odd_n_q : ~even_n_q;

  for (genvar i = 0; i < 2; i++) begin : g_lane
    logic [7:0] mode_q, pins_q, raised_n_q, kept_n_q, scratch_q, data;
    logic       to_mode_n_q, to_pins_n_q, to_scratch_q;

    assign data = pwdata[8*i+:8];

    always_ff @(posedge clk) begin
      to_mode_n_q  <= !(setup && !rst && pstrb[i] && paddr == 3'd0 && unlocked_q);
      to_pins_n_q  <= !(setup && !rst && pstrb[i] && !paddr[1] && (paddr[2] || paddr[0]));
      to_scratch_q <= setup && pstrb[i] && paddr == 3'd2;
      raised_n_q   <= ~(data & {8{!(paddr[2] && paddr[0])}});
      kept_n_q     <= ~(pins_q & ~data & {8{paddr[2]}});
    end

    logic scratch_en_l, scratch_clk;
    always_latch if (!clk) scratch_en_l = to_scratch_q;
    assign scratch_clk = clk & scratch_en_l;

    logic mode_en_l, mode_clk;
    always_latch if (!clk) mode_en_l = rst || !to_mode_n_q;
    assign mode_clk = clk & mode_en_l;

    logic pins_en_l, pins_clk;
    always_latch if (!clk) pins_en_l = rst || !to_pins_n_q;
    assign pins_clk = clk & pins_en_l;

    always_ff @(posedge scratch_clk) scratch_q <= data;
    always_ff @(posedge mode_clk) mode_q <= rst ? ResetMode[8*i+:8] : data;
    always_ff @(posedge pins_clk) pins_q <= rst ? 8'd0 : ~(raised_n_q & kept_n_q);

    assign {mode[8*i+:8], pins[8*i+:8], scratch[8*i+:8]} = {mode_q, pins_q, scratch_q};
  end

  always_ff @(posedge clk) begin
    key_q      <= {pwdata[7:0] == 8'ha5, setup && !rst && pstrb[0] && paddr == 3'd3};
    locked_q   <= !rst && (locked_q || &key_q);
    unlocked_q <= rst || (unlocked_q && !(&key_q));
  end
endmodule
